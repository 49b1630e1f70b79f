"""What a result depends on besides its settings: source files, by content, and installed packages, by version."""

import ast
import importlib.util
import platform
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from pclda.engine.plugins import split_reference
from pclda.files import digest, file_digest

PACKAGE = Path(__file__).resolve().parents[1]
NUMERICAL_CODE = ("engine", "linear", "model")

_digest_once = cache(file_digest)
_distributions = cache(metadata.packages_distributions)


@dataclass(frozen=True)
class Fingerprint:
    sources: dict[str, str]  # path → digest
    versions: dict[str, str]  # distribution → version

    @classmethod
    def of(cls, paths: Iterable[Path | str] = (), distributions: Iterable[str] = ()) -> "Fingerprint":
        """Relative paths are parts of this package."""
        sources = {str(PACKAGE / path): _digest_once(PACKAGE / path) for path in paths}
        names = ["python", "numpy", "scipy", *distributions]
        return cls(sources, {name: version(name) for name in names})

    def __or__(self, other: "Fingerprint") -> "Fingerprint":
        return Fingerprint(self.sources | other.sources, self.versions | other.versions)

    @property
    def key(self) -> str:
        """It leaves the paths out, so that moving a checkout recomputes nothing."""
        return digest([list(self.sources.values()), self.versions])


@cache
def version(distribution: str) -> str:
    if distribution == "python":
        return ".".join(platform.python_version_tuple()[:2])
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


def estimator_fingerprint(reference: str) -> Fingerprint:
    """The estimator's own files, those that they import in turn, and the packages that any of them import."""
    file, name = split_reference(reference)
    roots = [file.parent] if file else []
    files = {file} if file else set()
    packages = {"scikit-learn"}
    pending = _imports(file, roots) if file else [name.replace(":", ".")]
    seen = set()
    while pending:
        if (module := pending.pop()) in seen:
            continue
        seen.add(module)
        top = module.partition(".")[0]
        if top == "pclda":
            files |= {PACKAGE / "estimators", PACKAGE / "theory.py"}
        elif found := _local_files(module, roots + _outside_site_packages(top)):
            for new in found - files:
                files.add(new)
                pending += _imports(new, roots + _outside_site_packages(top))
        elif top != "sklearn":  # spares the default study the slow search of all distributions
            packages.update(_distributions().get(top, []))
    return Fingerprint.of(sorted(files), sorted(packages))


def _imports(file: Path, roots: list[Path]) -> list[str]:
    """Every module that a file may import, at any depth of its code."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return []  # importing it reports the place
    root = next(root for root in roots if file.is_relative_to(root))
    package = file.relative_to(root).parent.parts
    modules = []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) - node.level + 1] if node.level else ()
            modules += [".".join(filter(None, [*parents, node.module, alias.name])) for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            modules += [str(arg.value) for arg in node.args[:1] if isinstance(arg, ast.Constant)]
    return modules


def _local_files(module: str, roots: list[Path]) -> set[Path]:
    """The files that importing `a.b.c` runs, if they lie under one of the roots."""
    parts = module.split(".")
    stems = [root.joinpath(*parts[:end]) for root in roots for end in range(1, len(parts) + 1) if all(parts)]
    return {path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()}


@cache
def _outside_site_packages(top: str) -> list[Path]:
    """Where a module lies that is editable or on PYTHONPATH, and so can change without a new version."""
    with suppress(ImportError, ValueError):
        if top not in sys.stdlib_module_names and (spec := importlib.util.find_spec(top)):
            places = spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else [])
            roots = [Path(place).parent for place in places]
            return [root for root in roots if root.name not in ("site-packages", "dist-packages")]
    return []
