"""A data set's entries in a config, and the doubts about them that end in one refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.doubts import Doubts, Keys, Unsettled
from pclda.errors import InputError


class Refusal(InputError):
    """Every doubt about a data set and its test cohort."""

    #: By the name of an entry, the keys to set there.
    cures: dict[str, Keys]


@dataclass
class Definition:
    name: str
    #: From the table or the public set to the entry of this name.
    chain: list[DatasetEntry]
    #: By the name of an entry. A data set and its test cohort share it.
    doubts: dict[str, Doubts]

    @property
    def names(self) -> list[str]:
        """Of the entries of the chain."""
        return [*(str(entry.base) for entry in self.chain[1:]), self.name]

    def doubts_at(self, position: int) -> Doubts:
        return self.doubts.setdefault(self.names[position], Doubts(self.chain[position]))

    def doubt(self, position: int, sentence: str, cure: Keys, other: Keys | None = None) -> None:
        """Note a doubt about an entry, and go on as if it had the cure, so that later doubts are found too."""
        entry = self.chain[position]
        if cure and entry.base in PUBLIC and entry.base == self.names[position]:  # it may have no entry yet
            cure = {"base": entry.base} | cure
        self.doubts_at(position).add(sentence, cure, other)
        self.chain = list(self.chain)
        self.chain[position] = entry.model_copy(update=cure)

    def apart_from(self, other: "Definition") -> list[DatasetEntry]:
        """Its entries that are not the other's too."""
        return [entry for name, entry in zip(self.names, self.chain, strict=True) if name not in other.names]


@contextmanager
def refusing(name: str) -> Iterator[dict[str, Doubts]]:
    """Gathers the doubts of a block, and ends by raising them all. Any other InputError gets the data set's name."""
    doubts: dict[str, Doubts] = {}
    faults = []
    try:
        yield doubts
    except InputError as error:
        faults.append(f"data set {name}: {error}")
    # A base that two cohorts share is read twice.
    found = {entry: list({d.sentence: d for d in its.found}.values()) for entry, its in doubts.items() if its.found}
    unsettled = {entry: Unsettled.of(doubts[entry].entry, its) for entry, its in found.items()}
    if unsettled or faults:
        refusal = Refusal("\n".join([*(f"data set {entry}: {its}" for entry, its in unsettled.items()), *faults]))
        refusal.cures = {entry: its.cure for entry, its in unsettled.items()}
        raise refusal from None
