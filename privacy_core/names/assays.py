"""What a column's or a file's name says of the assay behind it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from privacy_core.names.genes import Style, style_of
from privacy_core.names.identifiers import words_of

EXPRESSION = "expression"

# Each assay's words: those that may tag a column, as in MUT_TP53, and further ones for the name of a file.
# The first that fits is taken. Expression comes last: in protein_expression, the other word tells more.
_WORDS = {
    "mutations": (r"muts?|mutation(s|en)?|mutated|maf|snvs?|variants?|somatic", ""),
    "copy number": (r"s?cn[av]s?|cn|copy ?numbers?|gistic|kopienzahl", r"(data|thresholded) by genes"),
    "methylation": (r"meth|m[eé]th?yl\w*|dnam", r"betas|beta values|hm27|hm450|450k|850k"),
    "proteins": (r"prot|prot[eé]ine?s?(?! coding)|prot[eé]om\w*|rppa", r"proteingroups|olink"),
    "microRNA": (r"mi(cro ?)?rnas?", ""),
    "genotypes": (r"genotypes?|snps?", ""),
    "metabolites": (r"metab|metabolites?|metabolom\w*", ""),
    EXPRESSION: (r"expr?|expression|gex|m?rna|rnaseq|tpm|[fr]pkm|rsem", r"counts?|transcriptom\w*"),
}
_PROBES = re.compile(r"(?P<methylation>cg\d{6,}|ch\.\w+\.\d+[FR]?)|(?P<genotypes>rs\d+(?:_[ACGT]+)?)")
_TAG_IN_FRONT = re.compile(r"(copy number|[A-Za-z]+)([_:. -]+)(.+)", re.DOTALL)
_TAG_BEHIND = re.compile(r"(.+?)([_:. (\[-]+)([A-Za-z]+)[)\]]?", re.DOTALL)


def assay_of(file: str, columns: Sequence[str] = ()) -> str | None:
    """The assay that a file's probes or else its name speak of, such as "mutations" for data_mutations.txt."""
    probes = {
        found and found.lastgroup for found in map(_PROBES.fullmatch, columns[:: len(columns) // 2 or 1])
    }
    if len(probes) == 1 and None not in probes:
        return probes.pop()
    name = " ".join(words_of(file))
    for assay, words in _WORDS.items():
        if re.search(rf"(?<![^\W\d])({'|'.join(filter(None, words))})(?![^\W\d])", name):
            return assay
    return None


def split_tag(name: str) -> tuple[str, bool] | None:
    """The layer that a column's name is tagged with, and whether that is a known assay.

    ("mutations", True) for MUT_TP53 or TP53.mut, ("plasma", False) for plasma_IL6, and None for HLA-A.
    """
    if name.isalnum() and name[0] not in "cr":
        return None
    if probe := _PROBES.fullmatch(name):
        return str(probe.lastgroup), True
    front, behind = _TAG_IN_FRONT.fullmatch(name), _TAG_BEHIND.fullmatch(name)
    splits = [*([front.groups()] if front else ()), *([behind.groups()[::-1]] if behind else ())]
    for tag, _, _ in splits:
        if assay := _tagged_assay(tag.lower()):
            return assay, True
    for tag, mark, stem in sorted(splits, key=lambda split: split[0].isupper()):
        if mark[0] in "_:" and stem[:2].isalpha() and style_of(stem) == Style.SYMBOL:
            return tag, False
    return None


@lru_cache(1024)  # a matrix repeats its tag for every gene
def _tagged_assay(tag: str) -> str | None:
    return next((assay for assay, (tags, _) in _WORDS.items() if re.fullmatch(tags, tag)), None)
