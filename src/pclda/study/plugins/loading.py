"""This module imports a user's code, which a config names by its import path or as `file.py:Name`.

The files of one folder share a scope: their own import path, modules and working folder. So two folders may each have
a `utils.py`, and discarding a scope discards whatever its code has kept in its variables.
"""

import gc
import importlib.util
import os
import pkgutil
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from pclda.errors import InputError, exhaustion, one_line, suggest
from pclda.study.plugins.watch import WATCH, is_own
from pclda.study.seeds import seed_global_generators


@dataclass(frozen=True)
class Reference:
    """A reference names a class or a function. `name` is an import path, or a name in `file`."""

    name: str
    file: Path | None = None
    #: A change to one of these files recomputes the results of this code.
    depends_on: tuple[Path, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.name}" if self.file else self.name

    @property
    def is_built_in(self) -> bool:
        return self.file is None and self.name.startswith("pclda.")

    def load(self) -> Any:
        """Return the class or the function, and import it if that has not been done since the last `unload`."""
        loaded = self._scope().loaded
        if self not in loaded:
            loaded[self] = _import(self)
        return loaded[self]

    def unload(self) -> None:
        """Discard the user's modules of this scope, so that `load` imports them anew. Installed packages stay."""
        discarded = _scopes.pop(self._place, None)
        if discarded and discarded.modules:
            _collect_garbage()

    def check_import(self) -> None:
        """Raise an error unless the code can be imported, and then imported anew."""
        self.load()
        self.unload()
        try:
            self.load()
        except Exception as error:
            raise exhaustion(error) or InputError(
                f"its second import fails with {one_line(error)}{place_in_own_code(error)}. pclda imports your files "
                "anew, so that no fit depends on an earlier one. Change that line so that it can run twice"
            ) from None

    def environment(self) -> list[str]:
        """Return the folders of PYTHONPATH, which decide which files the code's imports lead to."""
        return os.environ.get("PYTHONPATH", "").split(os.pathsep)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Switch to the scope of this code. Every call into the code must run inside this context."""
        outer = _switch(self._scope())
        try:
            yield
        finally:
            _switch(outer)

    @property
    def _place(self) -> Path | str:
        """Return the folder of the file, or else the name of the package."""
        return self.file.parent if self.file else self.name.partition(".")[0].partition(":")[0]

    def _scope(self) -> "_Scope":
        if self.is_built_in:
            return _HOST
        place = self._place
        if place not in _scopes:
            own_folder = [str(place)] if self.file else []
            _scopes[place] = _Scope([*own_folder, *_HOST.path], _host_folder())
        return _scopes[place]


@dataclass
class _Scope:
    """A scope keeps the import path, the working folder and the modules of some code while other code runs."""

    path: list[str]
    folder: str
    modules: dict[str, ModuleType] = field(default_factory=dict)
    loaded: dict[Reference, Any] = field(default_factory=dict)
    #: The names of all modules that were imported already when this scope was last entered.
    modules_on_entry: set[str] = field(default_factory=set)


#: This is the scope of pclda itself. Its folder is recorded whenever it is left.
_HOST = _Scope(sys.path, "")
_current = _HOST
_scopes: dict[Path | str, _Scope] = {}
_last_collection = time.monotonic()


def _host_folder() -> str:
    return str(Path.cwd()) if _current is _HOST else _HOST.folder


def _switch(scope: _Scope) -> _Scope:
    """Leave the current scope, enter the given one, and return the one that was left."""
    global _current
    left, _current = _current, scope
    if left is scope:
        return left
    left.path = sys.path
    with suppress(FileNotFoundError):  # The code may have moved into a temporary folder that is now gone.
        left.folder = str(Path.cwd())
    if left is not _HOST:
        new_names = sys.modules.keys() - left.modules_on_entry
        left.modules |= {name: sys.modules[name] for name in new_names if _is_own_module(name)}
        for name in left.modules:
            sys.modules.pop(name, None)
    sys.path = scope.path
    os.chdir(scope.folder if Path(scope.folder).is_dir() else _HOST.folder)
    if scope is not _HOST:
        sys.modules.update(scope.modules)
        scope.modules_on_entry = set(sys.modules)
    return left


def _collect_garbage() -> None:
    """Free the discarded modules, which may hold large arrays. That is slow, so it is done at most once a second."""
    global _last_collection
    if time.monotonic() - _last_collection > 1:
        gc.collect()
        _last_collection = time.monotonic()


def place_in_own_code(error: BaseException) -> str:
    """Return a text such as " (my_models.py, line 12)" for a message, or "" if no code of the user's was running."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_file() and is_own(frame.filename)]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


def _is_own_module(name: str) -> bool:
    attributes = getattr(sys.modules[name], "__dict__", {})
    place = attributes.get("__file__") or next(iter(attributes.get("__path__") or []), None)
    return isinstance(place, str) and Path(place).exists() and is_own(place)


@cache
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


class _SourceLoader(machinery.SourceFileLoader):
    """This loader always reads the source, and never a .pyc file."""

    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self.get_data(self.path), self.path)


@cache
def _avoid_bytecode() -> None:
    """Make Python ignore the .pyc files of the user's modules.

    Python compares only a file's size and its time in whole seconds, so a .pyc file can hide an edit.
    """
    sys.dont_write_bytecode = True  # A dry run imports the modules too, and must leave the user's folder as it is.
    loaders: list[Any] = [(machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_SourceLoader, [".py"])]

    def finder(folder: str) -> machinery.FileFinder:
        if not (Path(folder).is_dir() and is_own(f"{Path(folder).absolute()}/*")):
            raise ImportError("this folder is left to the usual finders")
        return machinery.FileFinder(folder, *loaders)

    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.clear()


def _import(reference: Reference) -> Any:
    if not reference.is_built_in:
        _avoid_bytecode()
        seed_global_generators(0)  # What a file draws as it is imported must not depend on what ran before.
    # A warning during the import would otherwise be counted as a warning of some fit.
    with reference.scope(), warnings.catch_warnings(action="ignore"):
        for path in filter(None, [reference.file, *reference.depends_on]):
            WATCH.depend_on(path)
        if reference.file is None:
            return pkgutil.resolve_name(reference.name)
        module = _run_file(reference.file)
    if not hasattr(module, reference.name):
        names = [name for name, value in vars(module).items() if callable(value)]
        raise AttributeError(f"{reference.file.name} has no {reference.name!r}; {suggest(reference.name, names)}")
    return getattr(module, reference.name)


def _run_file(file: Path) -> ModuleType:
    known = sys.modules.get(file.stem)
    if known and getattr(known, "__file__", None) == str(file):
        return known
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    try:
        exec(_compiled(file.read_bytes(), str(file)), module.__dict__)
    except BaseException:
        if known is None:
            del sys.modules[file.stem]
        raise
    return module
