"""The config's own methods, models and metrics, as far as the plan must know them."""

import importlib.util
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pclda.files import digest
from pclda.pipeline.study import Study
from pclda.study.plugins.loading import Reference
from pclda.study.plugins.watch import content, is_own

#: How many levels of subfolders count. A plug-in may lie in a home folder.
_DEPTH = 3
_NO_OWN_CODE = {"__pycache__", "site-packages", "node_modules", "renv"}
_MARKS_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


@dataclass(frozen=True)
class Plugin:
    #: The digest of the code in its folder, which it may use without opening: in a child process, or if it is there.
    code: str
    recheck: bool
    is_r: bool


def plugins_of(study: Study) -> dict[str, Plugin]:
    """By such names as "method Mine". A folder's code leaves out the plug-ins' files, which count if read."""
    references = study.references()
    named = {reference.file for reference in references.values()}

    @cache
    def code_in(folder: Path | None) -> str:
        files = [file for file in _code_files(folder, _DEPTH) if file not in named] if folder else []
        return digest([[os.path.relpath(file, folder), content(file)] for file in files])

    return {
        f"{section.removesuffix('s')} {name}": Plugin(
            code_in(_folder(reference)), getattr(study.config, section)[name].recheck, key == "r"
        )
        for (section, name, key), reference in references.items()
    }


def _folder(reference: Reference) -> Path | None:
    """None for an installed package, which goes by its version."""
    if reference.file:
        return reference.file.parent
    try:
        spec = importlib.util.find_spec(reference.name.partition(":")[0].partition(".")[0])
    except (ImportError, ValueError):
        return None  # the rehearsal says what is wrong
    return Path(spec.origin).parent if spec and spec.has_location and spec.origin and is_own(spec.origin) else None


def _code_files(folder: Path, depth: int) -> Iterator[Path]:
    entries = sorted(folder.iterdir()) if os.access(folder, os.R_OK | os.X_OK) else []
    if depth < _DEPTH and _MARKS_AN_ENVIRONMENT & {entry.name for entry in entries}:
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _NO_OWN_CODE:
            continue
        if entry.suffix.lower() in (".py", ".r") and os.access(entry, os.R_OK) and is_own(str(entry)):
            yield entry
        elif depth and entry.is_dir():
            yield from _code_files(entry, depth - 1)
