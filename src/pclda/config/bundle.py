"""Where the Snakefile and its folders are: inside the package in a wheel, and above it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SLIDES_CONFIG = ROOT / "config" / "config.yaml"
#: The names by which a scenario's `published` refers to the tables of the slides.
SLIDES_TABLES = ("gls_table", "real_data")
