"""Where a study keeps its files, and the lock that keeps a second run out of them."""

import fcntl
from pathlib import Path

from pclda.errors import InputError
from pclda.files import PARTIAL_SUFFIX


class Store:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.results, self.figures = output / "results", output / "figures"
        self.cache = self.results / ".cache"
        #: Names the config that last wrote here.
        self.owner = self.cache / "owner.txt"
        self.orders = self.cache / "orders"

    def block(self, key: str) -> Path:
        return self.cache / "blocks" / f"{key}.npz"

    def dataset(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.npz"

    def description(self, key: str) -> Path:
        return self.cache / "datasets" / f"{key}.json"

    def theory(self, key: str) -> Path:
        return self.cache / "theory" / f"{key}.json"

    def order(self, job: str) -> Path:
        """What a job is to do. Each run writes these afresh, and none reads an earlier run's."""
        return self.orders / f"{job}.pickle"

    def receipt(self, job: str) -> Path:
        return self.cache / "receipts" / f"{job}.json"

    def log(self, job: str) -> Path:
        return self.cache / "logs" / f"{job}.log"


def lock(store: Store) -> object:
    """Held while the returned object lives. It ends with the process, so there is never a lock to clear by hand."""
    store.cache.mkdir(parents=True, exist_ok=True)
    file = (store.cache / "lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        cure = "wait for it to end, or choose another `output`"
        raise InputError(f"another run is already writing to {store.results.absolute()}: {cure}") from None
    for folder in (store.results, store.figures):
        for leftover in folder.rglob(f".*{PARTIAL_SUFFIX}"):
            leftover.unlink(missing_ok=True)
    return file
