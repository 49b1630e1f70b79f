"""A plug-in is one of the config's own methods, models or metrics. This module finds the code that each may use."""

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

#: Only this many levels of subfolders are searched, since a plug-in may lie in a large folder such as a home folder.
_DEPTH = 3
_NO_OWN_CODE = {"__pycache__", "site-packages", "node_modules", "renv"}
_MARKS_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


@dataclass(frozen=True)
class Plugin:
    #: The digest of the code in its folder. A job cannot see all uses of that code: a child process may import a file,
    #: or an import may be tried and find no file.
    code: str
    recheck: bool
    is_r: bool


def plugins_of(study: Study) -> dict[str, Plugin]:
    """Return the plug-ins by names such as "method Mine".

    A folder's digest leaves out the files that the config names. Each of those counts only for the jobs that read it.
    """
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
    """Return the folder of a plug-in's code, or None for an installed package, whose version counts instead."""
    if reference.file:
        return reference.file.parent
    try:
        spec = importlib.util.find_spec(reference.name.partition(":")[0].partition(".")[0])
    except (ImportError, ValueError):
        return None  # The trial run says what is wrong.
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
