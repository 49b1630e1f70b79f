"""Which files of an output folder pclda wrote, and for which study. A run replaces no others.

The ledger stands outside the cache, and git holds it with the results, so that a fresh clone knows them as ours.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from pclda.config.bundle import SLIDES_CONFIG
from pclda.config.file import ConfigFile
from pclda.errors import InputError, abridge
from pclda.files import write_text
from pclda.pipeline.receipts import Receipt
from pclda.pipeline.store import Store
from pclda.pipeline.study import OF_THE_SLIDES, Study
from pclda.study.plugins.watch import content

_HEADING = "# pclda wrote these files, and may replace them, for the study "
#: What releases 0.1.0 and 0.2.0, which kept no ledger, wrote for a study and for each of its scenarios.
_OF_A_STUDY = ("report.html", "config.resolved.yaml", "versions.json", "contents.txt", "claims.csv", "published.csv")
_OF_A_SCENARIO = "summary replicates differences failures warnings cells datasets samples predictions features"


class Ledger:
    """`study` is the config's path from the output folder, or words for one that has no path of its own."""

    def __init__(self, store: Store, study: Study) -> None:
        self._store, self._study = store, study
        self._path, self._owner = store.results / ".written", store.cache / "owner.txt"
        self.study = study.nickname or os.path.relpath(study.path.resolve(), store.output.resolve())
        if self._path.exists():
            lines = self._path.read_text(encoding="utf-8", errors="replace").splitlines()
            self._last_study = lines[0].removeprefix(_HEADING) if lines else self.study
            self.names = {line for line in lines if line.startswith(("results/", "figures/"))}
        else:
            self._last_study, self.names = "", self._of_an_earlier_release()

    def check(self, outputs: Iterable[Path]) -> None:
        """Raises an InputError, with the cure, unless this study may write all these files."""
        store, elsewhere = self._store, "give this study another `output`, as in --config output=FOLDER"
        if other := self._other_study():
            raise InputError(
                f"{store.results} has the results of another study, {other}, and was left as it is: "
                f"{elsewhere}, or delete {store.results} and {store.figures}"
            )
        present = [path for path in outputs if path.exists()]
        inputs = self._study.input_files()
        if read := [str(path) for path in present if any(map(path.samefile, inputs))]:
            raise InputError(f"this run would replace its own input {abridge(read)}: move that, or {elsewhere}")
        if foreign := [str(path) for path in present if store.name_of(path) not in self.names or not path.is_file()]:
            raise InputError(
                f"this run would replace {abridge(foreign, 12)}, which pclda did not write: move that, or {elsewhere}"
            )

    def claim(self, outputs: Iterable[Path]) -> list[str]:
        """Enter files that are about to be written. Any content that no receipt vouches for is copied aside first.

        Returns a message for each file that is known to have been edited.
        """
        messages, written = [], self._last_written()
        for path in outputs:
            name = self._store.name_of(path)
            self.names.add(name)
            if (found := content(path)) and found not in written.get(name, ()):
                copy = self._store.results / ".replaced" / f"{name}.{found[:8]}"
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
                if name in written:
                    messages.append(f"note: {path} was changed after pclda wrote it; that version is kept as {copy}")
        self._save()
        write_text(self._owner, str(self._study.path.resolve()))
        return messages

    def remove_obsolete(self, current: set[Path], scenarios: list[str]) -> None:
        """Delete what the study and these scenarios no longer write, unless somebody has edited it."""
        store, written = self._store, self._last_written()
        folders = {store.results, *(store.results / name for name in scenarios)}
        for name in self.names:
            path = store.output / name
            is_covered = path.parent in folders or (path.parent == store.figures and path.stem in scenarios)
            if is_covered and path not in current and content(path) in written.get(name, ()):
                path.unlink()

    def drop_absent(self) -> None:
        """So that a file which the user puts in the place of a deleted one is the user's."""
        if self._path.exists() and not self._other_study():
            present = {name for name in self.names if os.path.lexists(self._store.output / name)}
            if not present:
                self._path.unlink()
            elif present != self.names:
                self.names = present
                self._save()

    def _save(self) -> None:
        write_text(self._path, "".join(f"{line}\n" for line in [_HEADING + self.study, *sorted(self.names)]))
        self._last_study = self.study

    def _last_written(self) -> dict[str, set[str | None]]:
        """By file, the digests that receipts have of it."""
        digests: dict[str, set[str | None]] = {}
        for file in self._store.receipts.glob("*.json"):
            if "." in file.stem or not file.name.startswith(("block-", "dataset-")):
                for name, expected in Receipt.load(self._store, file.stem).files.items():
                    digests.setdefault(name, set()).add(expected)
        return digests

    def _other_study(self) -> str | None:
        """The config that last wrote here, if it is another and still exists. One that is gone was moved or renamed."""
        if self._last_study == self.study or not any((self._store.output / name).exists() for name in self.names):
            return None
        places = [self._store.output / self._last_study] if self._last_study else []
        if self._last_study == OF_THE_SLIDES:
            places = [SLIDES_CONFIG]
        if self._owner.exists():  # it is found also where the output folder alone was moved
            places.append(Path(self._owner.read_text(encoding="utf-8", errors="replace")))
        others = (place for place in places if os.path.isfile(place) and not place.samefile(self._study.path))  # noqa: PTH113
        return next((os.path.normpath(place) for place in others), None)

    def _of_an_earlier_release(self) -> set[str]:
        """The files that go with the config which such a release stored beside its report."""
        results = self._store.results
        if not ((results / "versions.json").is_file() and (results / "config.resolved.yaml").is_file()):
            return set()
        names = {f"results/{name}" for name in _OF_A_STUDY}
        for name, scenario in ConfigFile(results / "config.resolved.yaml").data.get("scenarios", {}).items():
            if (results / name / "summary.csv").is_file():
                tables = [f"{table}.csv" for table in [*_OF_A_SCENARIO.split(), "slopes", "published"]]
                names |= {f"results/{name}/{file}" for file in [*tables, "table.md", "table.tex"]}
                names |= {f"figures/{name}.{kind}" for kind in ("png", "pdf", "svg")}
            if joint := scenario.get("joint_table"):
                names |= {f"results/{joint}.md", f"results/{joint}.tex"}
        return {name for name in names if (self._store.output / name).is_file()}
