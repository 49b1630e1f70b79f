"""These classes say what a method or a metric needs, and why it may have no result."""

from enum import Enum

from pclda.errors import InputError


class Need(Enum):
    """A method or a metric may need these things, and a source of data may offer them."""

    COHORT = "real data"
    MODEL = "the true model"
    FACTORS = "the factor model"
    GAUSSIAN_FACTORS = "the factor model with `noise: gaussian`"
    FEATURES = "the features themselves"  # The reduced sampler gives only a rotation of them.


class NotApplicable(Exception):
    """A method or a metric is not defined for these data. The results give the reason, and count no failure."""


class Crash(InputError):
    """A process that ran a user's code has died. That ends the study, and is never stored as a result."""
