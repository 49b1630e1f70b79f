"""Any text can be written as LaTeX and as Markdown, and the LaTeX compiles."""

import pytest
from workspace import study
from written_tables import compiled, needs_latex

from pclda.errors import InputError
from pclda.pipeline.trial_run import check_presentation
from pclda.report.tables.latex import latex_file
from pclda.report.tables.latex_text import as_latex
from pclda.report.tables.markdown import markdown_file
from pclda.report.tables.table import RowGroup, Table
from pclda.report.text import Bold, from_label

LABELS = [
    *(r"$\ell_1$, $\|\hat\beta\|_2^2$", r"$\lambda_{\min}$", r"$x^\alpha_\mathrm{min} \hat K$", r"$\binom{n}{k}$"),
    *(r"$\arg\min \widebar{X} \boldsymbol{\beta}$", r"$\mathbb{R}^p \text{if} \operatorname{tr} \dfrac{1}{2}$"),
]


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
        (from_label("$β − 5%$"), r"${\beta} - 5\%$"),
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
    labels = [*LABELS, "$β̂_λ² ≥ K̂$", "$x^é 5% & #$", "$a_α$", r"$\text{β_^#&~}$"]
    rows = [[text, "1"] for text in [*texts, *map(from_label, labels)]]
    log = compiled([Table(["Text", "x"], [RowGroup("σ_A√p = 3", rows)], "n = 100%")], tmp_path)
    assert "Missing character" not in log


@pytest.mark.parametrize("label", LABELS)
def test_mathematics_passes_the_checks_and_stays_as_it_was_typed(work, label):
    check_presentation(work.settings(study() | {"labels": {"n": label}}), "s")
    assert as_latex(from_label(label)) == label


def test_mathematics_that_the_report_cannot_set_is_refused_with_its_line(work):
    with pytest.raises(InputError, match=r"study.yaml\D+\d+.*labels.n: the report cannot set"):
        check_presentation(work.settings(study() | {"labels": {"n": r"$\mathregular{n} \combiningdotabove$"}}), "s")


@needs_latex
def test_a_document_with_amsmath_keeps_its_commands_and_one_with_graphicx_never_overflows(tmp_path):
    rows = [[from_label(label), *["0.229 (0.210, 0.262)"] * 3] for label in [*LABELS, r"$a \lesssim \varkappa$"]]
    tables = [Table(["Label", *"ABC"], [RowGroup("", rows)], "")]
    assert "Overfull" not in compiled(tables, tmp_path, "booktabs,amsmath,amssymb,graphicx", "twocolumn,12pt", 20)


def test_a_table_that_is_too_wide_has_its_headings_broken_before_it_is_cut():
    rows = [["60", *(("0.229", " (0.021)") for _ in range(4))]] * 3
    table = Table(["n", *(f"Error of estimating {name}" for name in "ABCD")], [RowGroup("", rows)], "")
    wide, usual, narrow = (latex_file([table], inches, False) for inches in (6.5, 4.8, 2.5))
    assert "Error of estimating A" in wide
    assert r"Error of\\estimating A" in usual
    assert [source.count(r"\toprule") for source in (wide, usual, narrow)] == [1, 1, 2]
    assert narrow.count("$n$ &") == 2


def test_a_key_that_repeats_is_written_once_in_each_part():
    rows = [[n, str(p), "0.1"] for n in ("50", "100") for p in range(30)]
    source = latex_file([Table(["n", "p", "A"], [RowGroup("", rows)], "", word_columns=2)], 4.8, False)
    assert [line for line in source.splitlines() if line[:1].isdigit()] == [
        rf"{keys} & 0.1 \\" for keys in ("50 & 0", "100 & 0", "100 & 9")
    ]


@needs_latex
def test_a_wide_and_long_table_fits_the_page_and_loses_no_entry(tmp_path):
    name = "factor, K = 2, η = 4, σ_A = 0.3, π₁ = 0.5, identity covariance, row {}"
    rows = [[name.format(i), *((Bold(f"0.{i:02}{j:02}"), " (0.012)") for j in range(11))] for i in range(60)]
    table = Table(["Setting", *(f"PenalizedLDA {j}" for j in range(11))], [RowGroup("Exact risk", rows)], "A note.")
    assert "Overfull" not in compiled([table], tmp_path)
    source = (tmp_path / "table.tex").read_text()
    assert {source.count(f"0.{i:02}{j:02}}}") for i in range(60) for j in range(11)} == {1}
    assert latex_file([Table(table.header, [RowGroup("", rows[:5])], "")], 20, False).count(r"\toprule") == 1


def test_markdown_keeps_mathematics_for_labels_alone():
    table = Table(["$a|b$", from_label("$|b|$")], [RowGroup("", [["*x*", (Bold("1"), " (2)")]])], "")
    assert markdown_file([table]).splitlines()[:3] == [
        r"| \$a\|b\$ | $\vert b\vert$ |",
        "| :-- | --: |",
        r"| \*x\* | **1** (2) |",
    ]
