"""A definition has the entries that make a data set. One refusal lists the questions about them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pclda.cohort.datasets.catalogue import PUBLIC
from pclda.cohort.entry import DatasetEntry
from pclda.cohort.reading.questions import Answers, Keys, Questions
from pclda.errors import InputError


@dataclass
class Definition:
    name: str
    #: The entries, from the table or the public data set to the entry that has this name.
    chain: list[DatasetEntry]
    #: The questions about each entry, by its name. A data set and its test cohort share this dictionary.
    questions: dict[str, Questions]

    @property
    def names(self) -> list[str]:
        return [*(str(entry.base) for entry in self.chain[1:]), self.name]

    def questions_at(self, position: int) -> Questions:
        return self.questions.setdefault(self.names[position], Questions(self.chain[position]))

    def ask(self, position: int, text: str, answers: Answers) -> None:
        """Ask about an entry of the chain, and go on with the first answer, so that later questions are found too."""
        entry = self.chain[position]
        if entry.base in PUBLIC and entry.base == self.names[position]:  # it may have no entry in the config yet
            answers = {condition: keys and {"base": entry.base} | keys for condition, keys in answers.items()}
        self.questions_at(position).ask(text, answers)
        self.chain = list(self.chain)
        self.chain[position] = entry.model_copy(update=next(iter(answers.values())))

    def require(self, position: int, text: str, fix: Keys) -> None:
        self.ask(position, text, {"": fix})

    def apart_from(self, other: "Definition") -> list[DatasetEntry]:
        """Return the entries of the chain that are not in the other chain too."""
        return [entry for name, entry in zip(self.names, self.chain, strict=True) if name not in other.names]


@contextmanager
def refusing(name: str) -> Iterator[dict[str, Questions]]:
    """Collect the questions of a block, and raise them at its end. Any other InputError gets the data set's name."""
    questions, errors = dict[str, Questions](), []
    try:
        yield questions
    except InputError as error:
        errors.append(f"data set {name}: {error}")
    messages = [f"data set {entry}: {its.message()}" for entry, its in questions.items() if its.asked] + errors
    if messages:
        raise InputError("\n".join(messages)) from None
