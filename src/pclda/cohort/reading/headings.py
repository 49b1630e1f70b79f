"""What a heading says of its column or row: that it names, sums or describes, and so is not plainly a gene."""

import re
from collections import Counter
from itertools import takewhile

_SAMPLE = r"samples?|patient|subject|specimen|case|donor|participant|individual|mouse|animal|array|barcode"
_ROW = r"row|obs|observation|record"
_TAG = r"id|names?|no\.?|nr\.?|num|number|index|code|#"
names_samples = re.compile(rf"({_SAMPLE})[ _.-]?({_TAG})?", re.I).fullmatch
is_like_identifier = re.compile(
    rf"({_SAMPLE}|{_ROW})?[ _.-]?({_TAG})?|.+[ _.-]({_TAG})|unnamed: \d+|\.\.\.\d+", re.I
).fullmatch
# The identifiers' headings that a measurement may have too: NO, cell_number, mitotic_index.
may_measure = re.compile(rf"(?!{_SAMPLE}|{_ROW})((?-i:NO|no)|number|.+[ _.-](no|num|number|index))", re.I).fullmatch
names_genes = re.compile(
    r"(hugo|hgnc|ensembl|entrez|gene|probe(.?set)?|transcript|feature|locus|symbol)s?(.?gene)?.?(id|name|symbol)?|id_ref",
    re.I,
).fullmatch
describes_genes = re.compile(
    r"(gene|transcript|eff|effective)?.?(chr|chrom|chromosome|start|end|stop|strand|length|width|position)"
    r"(.?(name|position))?",
    re.I,
).fullmatch
# A spreadsheet's totals, and the tallies that HTSeq and STAR list among the genes.
is_summary = re.compile(
    r"(grand )?totals?:?|sum|mean|median|average|total[ _.](reads|counts)|lib(rary)?[ _.]size|X?__[a-z_]+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)",
    re.I,
).fullmatch
# Most names of genes and probes, which need no closer look: TP53, HLA-DRB1, ENSG00000141510.18, g17, 1007_s_at.
is_plain_gene = re.compile(r"[A-Za-z]*\d[A-Z\d.]*|[A-Z\d]+-[A-Z]+\d+|\S+_at").fullmatch

# Words that mark a trait, an outcome or a step in the laboratory, wherever they stand in a heading.
_TRAIT_WORDS = """
    age sex gender race ethnicity bmi smoking smoker alcohol menopause clinical diagnosis histology subtype severity
    stage grade ajcc tnm figo gleason ecog karnofsky kps mmse apache purity cellularity treatment treated therapy chemo
    outcome status survival surv os pfs dfs rfs efs dss dmfs pfi dfi followup censor censored alive deceased died
    relapse relapsed recurrence progression remission metastasis mortality responder
    recurred progressed cens ttp tte diabetes hypertension comorbidity icu sofa nyha edss
    prognosis phenotype malignant benign healthy infected metastatic recurrent survived survivor cured deaths relapses
    responders nonresponder recist braak cerad
    day days week weeks month months year years yrs date timepoint visit batch plate cohort label
"""
# Words that do so at its end: tumour_size and days_to_death, but not death receptor 5.
_LAST_TRAIT_WORDS = """
    time futime fustat duration up event events death dead response score risk class group condition target type case
    control disease cancer tumor tumour tissue male female size weight height mass nodes dose arm site center centre
    hospital order run lane chip slide well tube replicate rep rin mrn accession patient subject sample donor id
    pheno dx diag sensitive resistant affected cluster category prediction predicted truth benefit
"""
_TRAITS, _LAST_TRAITS = frozenset(_TRAIT_WORDS.split()), frozenset(_LAST_TRAIT_WORDS.split())
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_is_unit = re.compile(r"\d+y?|kg|lbs?|cm|mm|h|hours|flag|bin|binary|coded|numeric|yn").fullmatch
# Of humans, mice, flies, worms and yeast.
_GENES_SPELT_AS_TRAITS = frozenset("EFS Efs CHIP OS9 Os9 os9 PFS1 PFS2 RFS1 Rep arm up mrn age-1 pfs-2 rep-1".split())  # noqa: SIM905
# A trait with a number, which looks like a gene: OS5, death30, batch2. Few stems are safe, as REP1 and RIN2 are genes.
_is_numbered_trait = re.compile(
    r"(os|pfs|dfs|rfs|dmfs|surv|survival|death|dead|mort|mortality|relapse|outcome|response|status|event|class|label"
    r"|group|batch|stage|grade)\d{1,3}(y|yr|m|mo|d)?|[ie]c50",
    re.I,
).fullmatch
_STAND_INS = ("X", "y")  # as R heads its row numbers, and as a response is often headed
_SERIES = 10  # so many headings such as time_1, time_2 are the measurements themselves
_PANEL = 100  # among so many codes, a word stands out


def is_identifier(heading: str) -> bool:
    """Whether only a column of names or numbers has this heading. No heading at all counts too."""
    return bool(is_like_identifier(heading)) and not may_measure(heading)


def is_trait(heading: str, label: str = "") -> bool:
    """Whether it is headed like something that is known of a patient or a sample, or has the words of `label`."""
    if heading in _GENES_SPELT_AS_TRAITS:
        return False
    if _is_numbered_trait(heading):
        return True
    if is_plain_gene(heading):
        return False
    words = _words(heading)
    while len(words) > 1 and _is_unit(words[-1]):
        words.pop()
    if not _TRAITS.isdisjoint(words) or not _LAST_TRAITS.isdisjoint(words[-1:]) or heading in _STAND_INS:
        return True
    is_compound = "".join(words).endswith(("time", "status", "stage", "days", "months", "years"))  # survtime
    return is_compound or (len(label) > 1 and f" {label} " in f" {' '.join(words)} ")


def find_traits(names: list[str], label: str | None) -> list[int]:
    """The positions of those would-be genes that are named like traits.

    No list of words is complete. So words that stand before or after a panel of codes count too, in any language.
    """
    label = " ".join(_words(label or ""))
    found = [k for k, name in enumerate(names) if is_trait(name, label)]
    sizes = Counter(shape_of(names[k]) for k in found)
    traits = {k for k in found if sizes[shape_of(names[k])] < _SERIES}
    ends = (range(len(names)), reversed(range(len(names))))
    outer = {k for end in ends for k in takewhile(lambda k: k in traits or _is_words(names[k]), end)}
    if outer - traits and len(names) - len(outer) >= _PANEL:
        inner = sum(_is_words(name) for k, name in enumerate(names) if k not in outer)
        traits |= outer if inner < len(names) / 50 else set()
    return sorted(traits)


def shape_of(name: str) -> str:
    """What the members of a series such as s1, s2, s3 have in common."""
    return re.sub(r"\d+", "0", name)


def is_row_numbers(heading: str, entries: list[str]) -> bool:
    """Whether a column only counts the rows, from 0 or 1, under a heading that does not say they are samples."""
    counts = any(all(entry == str(i) for i, entry in enumerate(entries, first)) for first in (0, 1))
    return counts and not names_samples(heading)


def _words(heading: str) -> list[str]:
    if heading.isalnum() and heading[1:] in (heading[1:].lower(), heading[1:].upper()):  # only for speed
        return [heading.casefold()]
    return _BETWEEN_WORDS.sub(" ", heading).casefold().split()


def _is_words(name: str) -> bool:
    parts = re.split(r"[ _.()]+", name.rstrip(".)"))
    return not is_plain_gene(name) and all(part.isalpha() and (part.islower() or part.istitle()) for part in parts)
