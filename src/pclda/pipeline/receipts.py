"""Every job leaves a receipt. The job's files are trusted only while everything in that receipt is still true.

Dates would not be enough, since a checkout, a copy or a fault of the disk can put another file in the same place.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from pclda.files import digest, write_text
from pclda.pipeline.store import Store
from pclda.study.plugins.watch import content


@dataclass
class Receipt:
    #: See `Job.key`.
    key: str = ""
    #: The digest of each file that it wrote, by its path under the study's output.
    files: dict[str, str | None] = field(default_factory=dict)
    #: The `stamp` of each job whose files it read.
    upstream: dict[str, str] = field(default_factory=dict)
    #: The digests of the user's files that it read, and the versions of the packages that the user's code imported.
    read: dict[str, str | None] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    #: See `Job.plugins`.
    plugins: dict[str, str] = field(default_factory=dict)
    #: The versions and processors that it and the jobs before it used, for the report.
    versions: dict[str, str] = field(default_factory=dict)
    processors: list[str] = field(default_factory=list)
    #: These are printed at the end of the run. After an error the run fails, and the next one repeats the `retry` jobs.
    messages: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    retry: list[str] = field(default_factory=list)

    @property
    def stamp(self) -> str:
        """Return a digest of all that later jobs take from this one."""
        return digest([self.files, self.versions, self.processors])

    def save(self, store: Store, job: str) -> None:
        write_text(store.receipt(job), json.dumps([digest(asdict(self)), asdict(self)]))

    @classmethod
    def load(cls, store: Store, job: str) -> Self:
        """Read a job's receipt. If that is absent or damaged, return a blank one, which matches no job."""
        try:
            checksum, stored = json.loads(store.receipt(job).read_bytes())
            return cls(**stored) if checksum == digest(stored) else cls()
        except (OSError, ValueError, TypeError):
            return cls()

    def altered_files(self, store: Store) -> list[str]:
        return [name for name, expected in self.files.items() if content(store.output / name) != expected]
