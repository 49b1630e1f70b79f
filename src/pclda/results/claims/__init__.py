"""Check the statements of the theory. Each has a criterion that was fixed without looking at the outcome.

A check takes the formula or the classifier that it tests as an argument, so that the tests can give it a wrong one.
"""

from typing import NamedTuple


def at_most(size: float) -> str:
    """Write an error that should be zero. Rounding error differs between processors, so its digits are left out."""
    return "below 1e-10" if size < 1e-10 else f"at most {size:.0e}"


class Verdict(NamedTuple):
    """A statement, what it must satisfy, what was found, and whether that satisfies it."""

    statement: str
    criterion: str
    evidence: str
    holds: bool

    def row(self, claim: str, scenario: str = "") -> dict[str, str | bool]:
        """Return its row of claims.csv."""
        return {"claim": claim, **self._asdict(), "holds": bool(self.holds), "scenario": scenario}
