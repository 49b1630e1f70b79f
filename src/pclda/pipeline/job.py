"""A job runs one function of `steps.py`, which writes the job's outputs. At its end it writes a receipt."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pclda.pipeline.fingerprint import FileDigests
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.store import Store
from pclda.study.plugins.watch import changed_during_run, content


@dataclass(frozen=True)
class Running:
    """A job's function is given this. It writes the `outputs`, and adds its messages to the `receipt`."""

    store: Store
    outputs: list[Path]
    receipt: Receipt
    #: It is called with the number of each replicate as that begins, and with 0 before a block is stored.
    announce: Callable[[int], None]


@dataclass(frozen=True)
class Job:
    name: str
    #: The Snakemake rule that runs it, and a function of `steps.py` with all its arguments but the first.
    rule: str
    task: partial[None]
    #: The digest of the task, the files that it depends on and the package versions.
    key: str
    sources: FileDigests
    outputs: list[Path]
    #: This text names the job in its log, and in the message if it fails.
    title: str
    #: These words of its command distinguish it from the rule's other jobs.
    arguments: list[str] = field(default_factory=list)
    #: The jobs whose files it reads.
    upstream: list[str] = field(default_factory=list)
    #: The scenario that it belongs to, unless several may share it.
    scenario: str | None = None
    #: The user's methods, models and metrics that it runs, each with the digest of the code in its folder.
    plugins: Mapping[str, str] = field(default_factory=dict)

    def run(self, store: Store, announce: Callable[[int], None] = lambda replicate: None) -> None:
        started, receipt = time.monotonic(), Receipt(self.key, plugins=dict(self.plugins))
        self._check_upstream(store, receipt)
        self.task(Running(store, self.outputs, receipt, announce))
        self.sources.check_unchanged()
        receipt.files = {store.name_of(file): content(file) for file in self.outputs}
        receipt.save(store, self.name)
        print(f"{self.title} in {time.monotonic() - started:.1f} s")

    def _check_upstream(self, store: Store, receipt: Receipt) -> None:
        """Note the earlier jobs in the receipt. Raise an InputError if a file that they wrote or read has changed."""
        read: set[tuple[str, str | None]] = set()
        for name in self.upstream:
            before = Receipt.load(store, name)
            altered = before.altered_files(store) if before.key else [name]
            if altered:
                raise changed_during_run(altered[0])
            receipt.upstream[name] = before.stamp
            receipt.versions |= before.versions
            receipt.processors = sorted({*receipt.processors, *before.processors})
            read |= before.read.items()
        for path, expected in read:
            if content(Path(path)) != expected:
                raise changed_during_run(path)
