"""What genes are called, and the columns that name or describe them."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import compress

import numpy as np

from privacy_core.names.columns import letters
from privacy_core.values import Array

_GENE_HEADER = re.compile(
    r"(hugo|hgnc|entrez|ensembl|external|ncbi|majority|pg)?"
    r"(gene|gène|gen|probe|probeset|transcript|feature|protein|protéine|proteingroup|cpg|cpgsite|metabolite)s?"
    r"(id|ids|name|names|symbol|stableid|idversion)?|(hugo|hgnc)?symbol|hugo|(entrez|ensembl|target|ilmn)(id)?"
    r"|idref|compositeelementref|hybridizationref|trackingid|mirna(id)?|uniprot(id)?"
)
_ANNOTATION = re.compile(
    _GENE_HEADER.pattern + r"|description|name|chr|chrom|chromosome|seqnames?|strand|(cyto)?band|locus(id)?"
    r"|(gene|tx|chrom)?(start|end|stop)(position|pos|bp)?|pos|position|mapinfo|genomiccoordinate|coordinate"
    r"|(gene|effective|transcript|exon)?length|width|(gene)?(bio)?type|gc(content|percent)?"
    r"|basemean|log2?(fc|foldchange|cpm)|padj|fdr|adjpval(ue)?"
    # A p-value of detection, with its sample's name before or after it.
    r"|.*pval(ue)?|(pval|det(ection)?p|detection(?=.*\d)).*|.*(detection(p|pval|pvalue)?|detp)\d*"
)
# Of HTSeq (also as R renames them), STAR and featureCounts; and MaxQuant's decoys and contaminants.
_TALLY = re.compile(
    r"(X?__|N_)(no_?feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|unmapped|multimapping)"
    r"|no_feature|too_low_aQual|not_aligned|alignment_not_unique|Unassigned_\w+|(REV|CON)__.+",
    re.IGNORECASE,
)
# Probes, database accessions and gene_12: nothing else is named so.
_ACCESSION = re.compile(
    r"(?i:ENS[A-Z]*[GTP]\d+.*|.+_[as]t|ILMN_\d+.*|cg\d{6,}.*|[NX][MR]_\d+.*|A_\d+_P\d+"
    r"|(?:hsa|mmu)[-._].*|(?:gene|probe|transcript)[-_. ]?\d+.*|.+\|\d+)|rs\d+",
    re.DOTALL,
)
# A group for each Style. G12 is a gene in a header, but may be a patient among the labels of rows.
_STYLES = re.compile(
    rf"({_ACCESSION.pattern}|[Gg]_?\d+)"
    r"|([A-Z][A-Z\d]+(?:orf\d+)?(?:[-.][A-Z\d]+)*)"
    r"|([A-Z][a-z\d]+(?:[-.]\w+)?)"
    r"|(.*)",
    re.DOTALL,
)
# tp53, Trp53, kras and hla-a, but not ferritin, nor lab1 or visit2.
_SMALL_SYMBOL = re.compile(
    r"(?!(?i:lab|var|test|col|visit|item|score|value|marker|num|day|week|month|year|cycle|dose|cat|pc)\d)"
    r"[A-Za-z](?:[a-z]{1,5}|[a-z]{1,6}\d[a-z\d]{0,5}|\d+orf\d+)(?:[-.][a-z\d]{1,4})?"
)


def is_gene_header(header: str) -> bool:
    """Whether a column of this name holds the names of genes, probes or proteins."""
    return bool(_GENE_HEADER.fullmatch(letters(header)))


def is_annotation_header(header: str) -> bool:
    return bool(_ANNOTATION.fullmatch(letters(header)))


def is_tally(label: str) -> bool:
    """Whether a label among the genes is a tool's own, such as __no_feature."""
    return "_" in label and bool(_TALLY.fullmatch(label))


def share_of_gene_ids(labels: Sequence[str]) -> float:
    return sum(bool(_ACCESSION.fullmatch(label)) for label in labels) / len(labels)


def share_of_symbols(labels: Sequence[str]) -> float:
    """The share of labels such as TP53, HLA-A and Trp53. Without a digit, Smith is a person."""
    fitting = (
        style_of(label) <= (Style.SYMBOL if label.isalpha() else Style.CAPITALISED) for label in labels
    )
    return sum(fitting) / len(labels)


class Style(IntEnum):
    ACCESSION = 0
    SYMBOL = 1  # TP53, HLA-A, C1orf112
    CAPITALISED = 2  # Trp53, but also Albumin
    OTHER = 3


def style_of(name: str) -> int:
    found = _STYLES.fullmatch(name)
    return found.lastindex - 1 if found and found.lastindex else Style.OTHER


def styles_of(names: Sequence[str]) -> Array:
    """Each name's Style. A panel that is written in lower case is judged as if it were in capitals."""
    styles = np.array([style_of(name) for name in names], dtype=np.intp)
    if sum(not name.isalpha() for name in compress(names, styles <= Style.SYMBOL)) < 10:
        is_short = np.array([bool(_SMALL_SYMBOL.fullmatch(name)) for name in names], dtype=bool)
        numbered = sum(any(map(str.isdigit, name)) for name in compress(names, is_short))
        if numbered >= max(5, is_short.sum() / 3):
            styles[is_short] = np.minimum(styles[is_short], Style.SYMBOL)
    return styles


def family_of(name: str) -> str:
    """The letters that a name begins with: ZNF for ZNF101, and call for call_7."""
    return re.split(r"[\W\d_]", name, maxsplit=1)[0]
