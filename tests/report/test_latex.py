"""Any text can be written as LaTeX and Markdown, and the LaTeX compiles with booktabs alone."""

import random
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache

import pytest
from matplotlib._mathtext_data import tex2uni

from pclda.report.figures.plot_keys import check_label
from pclda.report.tables.latex import latex_file
from pclda.report.tables.latex_characters import MATH_SYMBOLS
from pclda.report.tables.latex_math import math_as_latex
from pclda.report.tables.latex_text import as_latex
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.table import RowGroup, Table
from pclda.report.text import Bold, from_label

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(tables, folder, packages="booktabs"):
    """The log."""
    (folder / "table.tex").write_text(latex_file(tables, 4.8, prints_notes=True), encoding="ascii")
    document = r"\documentclass{article}\usepackage{PACKAGES}\begin{document}\input{table}\end{document}"
    document = document.replace("PACKAGES", packages)
    done = subprocess.run(["pdflatex", "-halt-on-error", document], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]
    return next(folder.glob("*.log")).read_text(errors="replace")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("K̂ ≥ 2 ± ℓ₁", r"$\hat{K}$ $\geq$ 2 $\pm$ $\ell$$_{1}$"),
        ("β̂, Δ², 10⁻¹²", r"$\hat{\beta}$, $\Delta$$^{2}$, 10$^{-12}$"),
        ("Müller's façade", r"M\"uller's fa\c{c}ade"),
        ("a--b (-1.5) GLS-1", "a-{}-b ($-$1.5) GLS-1"),
        ("$x$ 癌", r"\$x\$ {[}U+764C{]}"),
        (from_label(r"$\ell_1$-LDA at 5\$"), r"$\ell_1$-LDA at 5\$"),
        (from_label(r"$\text{a_b \{50%\}}$"), r"$\text{a\_b \{50\%\}}$"),
        (from_label(r"$x^\alpha_\mathrm{min} \hat K a^2'$"), r"$x^{\alpha}_{\mathrm{min}} \hat{K} a^2{}'$"),
        ("ε ϵ µ", r"$\varepsilon$ $\epsilon$ $\mu$"),
        (Bold("-0.5"), r"\textbf{$-$0.5}"),
    ],
)
def test_latex_spelling(text, latex):
    assert as_latex(text) == latex


@needs_latex
def test_no_character_stops_the_compile(tmp_path):
    codes = [*range(0x500), *range(0x1D00, 0x2300), *range(0xFB00, 0xFB07), 0x4E2D, 0x1F600, 0x1D6FD, 0xFF04, 0xFF3C]
    characters = [chr(code) for code in codes]
    texts = ["".join(characters[at : at + 16]) for at in range(0, len(characters), 16)]
    texts += [f"{base}{chr(mark)}" for base in "Kβ$1 é²" for mark in range(0x300, 0x340)]
    texts += ["[x]", "*", "²³", "x²₁²", *characters[32:127]]
    labels = [rf"$\{name}$" for name in MATH_SYMBOLS]
    labels += [r"$\mathbb{R}^p \text{if} \boldsymbol{\beta}$", r"$\operatorname{tr} \lesssim \varkappa \dfrac{1}{2}$"]
    labels += ["$β̂_λ² ≥ K̂$", "$x^é 5% & #$", "$a_α$"]
    rows = [[text, "1"] for text in [*texts, *map(from_label, labels)]]
    log = compiled([Table(["Text", "x"], [RowGroup("σ_A√p = 3", rows)], "n = 100%")], tmp_path)
    assert "Missing character" not in log


def random_mathematics(rng, depth):
    """From Matplotlib's grammar, with the corners in which it is laxer than TeX."""
    plain = [*"xK2 +-<|'&@[]()/,~*é²₁β−癌", "K̂", r"\%", r"\$", r"\_", r"\{", r"\,", r"\/", r"\ ", r"\log ", r"\sum "]
    plain += [
        r"\neq ",
        r"\ldots ",
        r"\not ",
        r"\lesssim ",
        r"\rm ",
        r"\bb ",
        r"\quad ",
        r"\hspace{-.5}",
        r"\text{_^#&~}",
    ]
    forms = ["{A}", "A^B", "A_B", "A^{B}_C", "A^B'", "AB", "A B", r"\sqrt{A}", r"\sqrt[A]{B}", r"\left(A\right.", "^A"]
    forms += [r"\left<A\middle|B\right\}", r"\genfrac{(}{)}{0}{}{A}{B}", r"\substack{A\\B}", r"\text{A}"]
    forms += [rf"\{name}{{A}}{{B}}" for name in ("frac", "dfrac", "binom", "overset", "underset")]
    forms += [
        f"\\{name} A" for name in ("hat", "vec", "widebar", "widehat", "overrightarrow", "mathring", "dddot", "^")
    ]
    names = "overline underline phantom llap operatorname boldsymbol mathbb mathcal mathbfit mathregular mathnormal"
    forms += [rf"\{name}{{A}}" for name in names.split()]
    if depth == 0:
        return rng.choice(plain)
    return re.sub("[ABC]", lambda _: random_mathematics(rng, rng.randrange(depth)), rng.choice(forms))


@cache
def labels_that_pass(count=200):
    """Of every command that Matplotlib has, and of random formulas."""
    rng, passed = random.Random(0), []
    for source in [rf"a\{name} b" for name in tex2uni] + [random_mathematics(rng, 3) for _ in range(count)]:
        with suppress(ValueError):
            math_as_latex(source)  # the quicker half of the check
            check_label(f"${source}$")
            passed.append(f"${source}$")
    return passed


@needs_latex
@pytest.mark.slow
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,amsmath,amssymb"])
def test_mathematics_that_is_not_refused_compiles(tmp_path, packages):
    passed = labels_that_pass()
    assert len(passed) > 300
    rows = [[from_label(label), "1"] for label in [*passed, r"$\text{a_b}$", r"$\binom{n}{k}$", r"$\overset{a}{b}^c$"]]
    log = compiled([Table(["Label", "x"], [RowGroup("", rows)], "")], tmp_path, packages)
    assert not re.search("Missing character|invalid in math mode", log)


@pytest.mark.parametrize(
    "label",
    [r"$\text{a_b}$", r"$\binom{n}{k}$", r"$\ell_1$, $\|\hat\beta\|_2^2$", r"$\mathbb{R}^p$", r"$\lambda_{\min}$"],
)
def test_ordinary_mathematics_passes(label):
    check_label(label)
    assert as_latex(from_label(label)).count("$") == label.count("$")


@needs_latex
def test_a_table_is_made_narrower_before_it_is_cut(tmp_path):
    rows = [["60", "0.1", *(("0.229", " (0.210, 0.262)") for _ in range(4))]] * 3
    table = Table(["n", "Loading share", *"ABCD"], [RowGroup("", rows)], "", word_columns=2)
    assert "Overfull" not in compiled([table], tmp_path)
    assert latex_file([table], 4.8, False).count(r"\toprule") == 1
    cut = latex_file([table], 2.5, False)
    assert cut.count(r"\toprule") == cut.count("$n$ &") == cut.count("share") > 1


@needs_latex
def test_a_wide_and_long_table_fits_the_page_and_loses_no_entry(tmp_path):
    name = "factor, K = 2, η = 4, σ_A = 0.3, π₁ = 0.5, identity covariance, row {}"
    rows = [[name.format(i), *((Bold(f"0.{i:02}{j:02}"), " (0.012)") for j in range(11))] for i in range(60)]
    table = Table(["Setting", *(f"PenalizedLDA {j}" for j in range(11))], [RowGroup("Exact risk", rows)], "A note.")
    assert "Overfull" not in compiled([table], tmp_path)
    source = (tmp_path / "table.tex").read_text()
    assert {source.count(f"0.{i:02}{j:02}}}") for i in range(60) for j in range(11)} == {1}
    assert latex_file([Table(table.header, [RowGroup("", rows[:5])], "")], 20, False).count(r"\begin{tabular}") == 1


def test_markdown_keeps_mathematics_for_labels_alone():
    table = Table(["$a|b$", from_label("$|b|$")], [RowGroup("", [["*x*", (Bold("1"), " (2)")]])], "")
    assert markdown_file([table]).splitlines()[:3] == [
        r"| \$a\|b\$ | $\vert b\vert$ |",
        "| :-- | --: |",
        r"| \*x\* | **1** (2) |",
    ]
