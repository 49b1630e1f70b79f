"""An output folder belongs to one study, so that two studies cannot replace each other's results by accident.

The file `results/.written` names that study's config, by its path from the output folder. So the two can be copied or
moved together. The file stands outside the cache, so that git can hold it with the results.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from pclda.config.bundle import SLIDES_CONFIG
from pclda.errors import InputError, abridge
from pclda.files import write_text
from pclda.pipeline.store import Store
from pclda.pipeline.study import OF_THE_SLIDES, Study

_BEFORE_NAME = " for the study "
_FIX = "give this study another `output`, as in --config output=FOLDER"


def check_outputs(study: Study, store: Store, outputs: Iterable[Path]) -> None:
    """Raise an InputError if the folder has another study's results, or if an output is an input or a folder."""
    owner = _owner(store)
    config = SLIDES_CONFIG if owner == OF_THE_SLIDES else store.output / owner
    # If the owner's config is gone, it was moved or renamed, and this study takes the folder over.
    is_another_study = owner != _name(study, store) and os.path.isfile(config) and not config.samefile(study.path)  # noqa: PTH113
    if is_another_study and any(store.results.glob("*/summary.csv")):
        raise InputError(
            f"{store.results} has the results of another study, {os.path.normpath(config)}, and was left as it is: "
            f"{_FIX}, or delete {store.results} and {store.figures}"
        )
    present, inputs = [path for path in outputs if path.exists()], study.input_files()
    own_inputs = [str(path) for path in present if any(map(path.samefile, inputs))]
    if own_inputs:
        raise InputError(f"this run would replace its own input {abridge(own_inputs)}: move that, or {_FIX}")
    for path in present:
        if not path.is_file():
            raise InputError(f"this run must write the file {path}, but that is not a file: move it, or {_FIX}")


def take_over(study: Study, store: Store) -> bool:
    """Make the study the owner of its output folder. Return whether it was not the owner before."""
    name = _name(study, store)
    is_new_owner = _owner(store) != name
    write_text(store.owner_file, f"# pclda wrote the results in this folder{_BEFORE_NAME}{name}\n")
    return is_new_owner


def _name(study: Study, store: Store) -> str:
    return study.nickname or os.path.relpath(study.path.resolve(), store.output.resolve())


def _owner(store: Store) -> str:
    """Return the name of the study that last wrote here, or an empty text."""
    if not store.owner_file.exists():
        return ""
    first_line = store.owner_file.read_text(encoding="utf-8", errors="replace").partition("\n")[0]
    return first_line.partition(_BEFORE_NAME)[2]
