"""Find the Snakefile and its folders. A wheel has them inside the package, and a checkout has them above it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SLIDES_CONFIG = ROOT / "config" / "config.yaml"
#: The names by which a scenario's `published` refers to the tables of the slides.
SLIDES_TABLES = ("gls_table", "real_data")
