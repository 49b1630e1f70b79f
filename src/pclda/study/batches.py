"""A batch is the methods of a cell that run together in one job."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pclda.study.contracts import LineStyle, Method, Metric, Need, Variant

INTERPRETER_BYTES = 300e6


@dataclass(frozen=True)
class Batch:
    """The methods that need only a decomposition of X form one batch, and share that decomposition.

    Every other method has a batch of its own. It then cannot disturb the rest, and a change to it recomputes only it.
    """

    #: The positions of the variants among the scenario's competitors.
    competitors: tuple[int, ...]
    variants: tuple[Variant, ...]
    metrics: dict[str, Metric]
    is_spectral: bool
    #: What the results depend on outside pclda. It is empty unless the batch runs a user's code.
    environment: list[Any]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(variant.name for variant in self.variants))

    @property
    def fits(self) -> int:
        """The number of fits that do not share their work."""
        return 1 if self.is_spectral else len(self.variants)


@dataclass(frozen=True)
class Cost:
    """A rough estimate for one replicate of a batch. It decides the size of a block, and what to ask of a cluster."""

    #: Words for the job in a message, such as "a job on colon".
    job: str
    seconds: float
    memory_bytes: float
    #: The number of replicates in a job.
    block_size: int

    @property
    def memory_mb(self) -> int:
        return math.ceil(self.memory_bytes / 1e6)


def batches_of(variants: Sequence[Variant], titles: Sequence[str], metrics: Mapping[str, Metric]) -> list[Batch]:
    """Divide a cell's variants into batches. Their order in the config, their styles and their labels play no part."""
    members: dict[str | None, list[int]] = {}
    for at in sorted(range(len(variants)), key=titles.__getitem__):
        is_spectral = Need.FEATURES not in variants[at].method.needs_for(variants[at].params)
        members.setdefault(None if is_spectral else variants[at].name, []).append(at)
    metrics = {
        name: replace(m, label="", label_is_math=False, better=None, unit="plain") for name, m in metrics.items()
    }
    batches = []
    for name, positions in members.items():
        plain = tuple(_without_style(variants[at]) for at in positions)
        parts: list[Method | Metric] = [*(variant.method for variant in plain), *metrics.values()]
        environment = [part.environment() for part in parts if part.environment]
        batches.append(Batch(tuple(positions), plain, metrics, name is None, environment))
    return batches


def _without_style(variant: Variant) -> Variant:
    return replace(variant, method=replace(variant.method, style=LineStyle()))
