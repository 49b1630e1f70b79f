"""Tell from a heading whether its column holds names, positions in the genome, or totals."""

import re

_SAMPLE = r"samples?|patient|subject|specimen|case|donor|participant|individual|mouse|animal|array|barcode"
_ROW = r"row|obs|observation|record"
_TAG = r"id|names?|no\.?|nr\.?|num|number|index|code|#"
names_samples = re.compile(rf"({_SAMPLE})[ _.-]?({_TAG})?", re.I).fullmatch
#: This suggests where names stand. A measurement may be headed like this too, as NO and cell_number are.
may_hold_names = re.compile(
    rf"({_SAMPLE}|{_ROW})?[ _.-]?({_TAG})?|.+[ _.-]({_TAG})|unnamed: \d+|\.\.\.\d+", re.I
).fullmatch
_may_be_measured = re.compile(
    rf"(?!{_SAMPLE}|{_ROW})((?-i:NO|no)|number|.+[ _.-](no|num|number|index))", re.I
).fullmatch
names_genes = re.compile(
    r"(hugo|hgnc|ensembl|entrez|gene|probe(.?set)?|transcript|feature|locus|symbol)s?(.?gene)?.?(id|name|symbol)?|id_ref",
    re.I,
).fullmatch
describes_genes = re.compile(
    r"(gene|transcript|eff|effective)?.?(chr|chrom|chromosome|start|end|stop|strand|length|width|position)"
    r"(.?(name|position))?",
    re.I,
).fullmatch
#: A spreadsheet's totals, and the counts of unassigned reads that HTSeq and STAR list among the genes.
is_total = re.compile(
    r"(grand )?totals?:?|sum|mean|median|average|total[ _.](reads|counts)|lib(rary)?[ _.]size|X?__[a-z_]+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)",
    re.I,
).fullmatch
#: These totals can also be features, as in radiomics. Among the genes, only their values can tell.
STATISTICS = ("sum", "mean", "median", "average")
#: Most names of genes and probes are codes: TP53, HLA-DRB1, ENSG00000141510.18, g17, 1007_s_at.
is_code = re.compile(r"[A-Za-z]*\d[A-Z\d.]*|[A-Z\d]+-[A-Z]+\d+|\S+_at").fullmatch
#: The whole headings of the commonest traits. Any other stray column is found by its values, in `stray_columns.py`.
is_trait = re.compile(
    r"age|sex|gender|bmi|stage|grade|batch|plate|mrn|class|group|label|outcome|response|relapse|status|event|time"
    r"|(os|pfs|dfs|survival)([ _.](time|months|status))?",
    re.I,
).fullmatch


def is_total_among_genes(name: str) -> bool:
    return bool(is_total(name)) and name.casefold() not in STATISTICS


def holds_identifiers(heading: str, entries: list[str]) -> bool:
    """Tell whether a column is headed as an identifier, or has no heading. Such a column is not a gene."""
    if not may_hold_names(heading) or _may_be_measured(heading):
        return False
    # A heading may merely end like an identifier. Its column is measured if it has mostly different fractions.
    only_ends_so = not names_samples(heading) and re.search(r"\w[ _.-][a-z]", heading, re.I)
    fractions = {entry for entry in entries if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*(e-?\d+)?", entry, re.I)}
    return not (only_ends_so and len(fractions) > len(entries) / 2)


def without_numbers(name: str) -> str:
    """Return what the members of a numbered series such as s1, s2, s3 have in common."""
    return re.sub(r"\d+", "0", name)


def is_row_numbers(heading: str, entries: list[str]) -> bool:
    """Tell whether a column only counts the rows from 0 or 1, and its heading does not say that it names samples."""
    counts = any(all(entry == str(i) for i, entry in enumerate(entries, first)) for first in (0, 1))
    return counts and not names_samples(heading)
