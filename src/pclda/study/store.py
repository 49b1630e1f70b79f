"""Where a study keeps its files, and the lock that keeps a second run out of them."""

import fcntl
from pathlib import Path

from pclda.errors import InputError
from pclda.files import PARTIAL_SUFFIX


class Store:
    def __init__(self, output: Path | str) -> None:
        self.output = Path(output)
        self.results, self.figures = self.output / "results", self.output / "figures"
        self.cache = self.results / ".cache"
        self.closing = self.cache / "closing.json"

    def block(self, key: str) -> Path:
        return self.cache / "blocks" / f"{key}.jsonl"

    def dataset(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.npz"

    def dataset_description(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.json"

    def theory(self, key: str) -> Path:
        return self.cache / "theory" / f"{key}.json"

    def log(self, name: str) -> Path:
        return self.cache / "logs" / f"{name}.log"

    def step(self, name: str) -> Path:
        """The plan of a step that writes files of fixed names."""
        return self.cache / "steps" / f"{name}.json"

    def receipt(self, name: str) -> Path:
        return self.step(name).with_suffix(".done")

    def lock(self) -> None:
        """Held until the process ends, however it ends, so there is never a lock to clear by hand."""
        self.cache.mkdir(parents=True, exist_ok=True)
        self._lock = (self.cache / "lock").open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            cause = "wait for it to end, or choose another `output`"
            raise InputError(f"another run is already writing to {self.results.absolute()}: {cause}") from None

    def remove_partial_files(self) -> None:
        for folder in (self.results, self.figures):
            for leftover in folder.rglob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink(missing_ok=True)
