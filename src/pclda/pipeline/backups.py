"""No file is lost: before an output is replaced or deleted, a copy is kept unless pclda itself wrote that content.

Snakemake deletes outputs at several moments, and tells a Snakefile of none of them. But Python reports every deletion
and every renaming to an audit hook just before it happens, and pclda writes each file by renaming a temporary one.
"""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pclda.errors import abridge
from pclda.files import atomic
from pclda.pipeline.store import Store
from pclda.study.plugins.watch import content


class Backups:
    """This class keeps the copies of one output folder, and the record of what pclda wrote there.

    For each output, the record has a file NAME.digests, with the digest of every version that pclda wrote.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        #: The outputs, by the real path of the file that has their content. An output may be a symbolic link.
        self._protected: dict[str, Path] = {}
        self._announced = self._copies()

    def protect(self, outputs: Iterable[Path]) -> None:
        """Apply the rule to these files for as long as this process lives. Files of the cache need no copy."""
        real_paths = {os.path.realpath(path): path for path in outputs if self._store.cache not in path.parents}
        if real_paths and not self._protected:
            sys.addaudithook(self._before_change)
        self._protected |= real_paths

    def unedited_files(self) -> list[Path]:
        """Return the files that are still as pclda wrote them."""
        records = self._store.written
        paths = [self._store.output / file.relative_to(records).with_suffix("") for file in records.rglob("*.digests")]
        return [path for path in paths if content(path) in self._recorded_digests(path)]

    def forget_what_was_written(self) -> None:
        """Delete the record. Every file then counts as the user's."""
        if self._store.written.exists():
            shutil.rmtree(self._store.written)

    def new_notes(self) -> list[str]:
        """Return a note on the copies that any process has kept since the last call, if there are such copies.

        A copy is dropped if its file has the same content again, as in the first run of a fresh clone.
        """
        originals = []
        for copy, _ in sorted(self._copies() - self._announced):
            original = self._store.output / copy.relative_to(self._store.replaced).with_suffix("")
            if content(copy) == content(original):
                copy.unlink()
                with suppress(OSError):  # The folder has other copies.
                    os.removedirs(copy.parent)
            else:
                originals.append(str(original))
        self._announced = self._copies()
        if not originals:
            return []
        files = abridge(dict.fromkeys(originals))
        return [
            f"note: kept a copy of {files} in {self._store.replaced}, as pclda has no record of writing that content"
        ]

    def _before_change(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("os.remove", "os.rename"):
            return
        # Deleting a symbolic link loses nothing, so the last part of the path is not resolved.
        folder, name = os.path.split(os.fsdecode(arguments[1] if event == "os.rename" else arguments[0]))
        output = self._protected.get(str(Path(os.path.realpath(folder), name)))
        if output is None:
            return
        self._keep_copy(output)
        if event == "os.rename":
            self._record(output, content(Path(os.fsdecode(arguments[0]))))

    def _keep_copy(self, output: Path) -> None:
        digest = content(output)
        if digest and digest not in self._recorded_digests(output):
            with atomic(self._store.replaced / f"{self._store.name_of(output)}.{digest[:8]}", "wb") as copy:
                copy.write(output.read_bytes())

    def _record(self, output: Path, digest: str | None) -> None:
        if digest not in self._recorded_digests(output):
            record = self._record_file(output)
            record.parent.mkdir(parents=True, exist_ok=True)
            with record.open("a", encoding="ascii") as file:
                print(digest, file=file)

    def _recorded_digests(self, output: Path) -> list[str]:
        record = self._record_file(output)
        return record.read_text(encoding="ascii", errors="replace").split() if record.exists() else []

    def _record_file(self, output: Path) -> Path:
        return self._store.written / f"{self._store.name_of(output)}.digests"

    def _copies(self) -> set[tuple[Path, int]]:
        """Return each copy with its date, since the same copy may be kept a second time."""
        return {(path, path.stat().st_mtime_ns) for path in self._store.replaced.rglob("[!.]*") if path.is_file()}
