"""Read the entries of a table, and compile it."""

import shutil
import subprocess

import pytest

from pclda.report.tables.latex import latex_file
from pclda.report.tables.markdown import markdown_file

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(tables, folder, packages="booktabs", options="", inches=4.8):
    """Compile the tables in an article, and return LaTeX's log."""
    (folder / "table.tex").write_text(latex_file(tables, inches, prints_notes=True), encoding="ascii")
    document = rf"\documentclass[{options}]{{article}}\usepackage{{{packages}}}\begin{{document}}\input{{table}}"
    command = ["pdflatex", "-halt-on-error", document + r"\end{document}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]
    return next(folder.glob("*.log")).read_text(errors="replace")


def entries(view):
    """Return the rows of the table of means, by their group and their first column, and the table's note."""
    *lines, _, note = markdown_file(view.tables()[-1:]).replace("\\", "").splitlines()
    found, heading = {}, ""
    for name, *rest in (line[2:-2].split(" | ") for line in lines[2:]):
        heading = name.strip("*") if name.startswith("**") else heading
        found[heading, name] = rest
    return found, note
