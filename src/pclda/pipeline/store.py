"""This module says where a study keeps its files, and has the lock that keeps a second run out of them."""

import fcntl
from pathlib import Path
from typing import IO

from pclda.errors import InputError


class Store:
    """A store has the paths in a study's output folder."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.results, self.figures = output / "results", output / "figures"
        self.cache = self.results / ".cache"
        self.receipts, self.logs = self.cache / "receipts", self.cache / "logs"
        #: See owner.py for the first, and backups.py for the other two.
        self.owner_file = self.results / ".written"
        self.written, self.replaced = self.cache / "written", self.results / ".replaced"
        #: While a run is under way, this file tells the jobs its name, and which outputs are symbolic links.
        self.run_file = self.cache / "run.json"

    def block(self, key: str) -> Path:
        return self.cache / "blocks" / f"{key}.npz"

    def dataset(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.npz"

    def description(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.json"

    def theory(self, key: str) -> Path:
        return self.cache / "theory" / f"{key}.json"

    def receipt(self, job: str) -> Path:
        return self.receipts / f"{job}.json"

    def log(self, job: str) -> Path:
        return self.logs / f"{job}.log"

    def name_of(self, file: Path) -> str:
        """Return a file's path from the output folder."""
        return file.relative_to(self.output).as_posix()


def lock(store: Store) -> IO[str]:
    """Lock the output folder while the returned file is open. The lock ends with the process, even after a kill."""
    store.cache.mkdir(parents=True, exist_ok=True)
    file = (store.cache / "lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        fix = "wait for it to end, or choose another `output`"
        raise InputError(f"another run is already writing to {store.results.absolute()}: {fix}") from None
    return file
