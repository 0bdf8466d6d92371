"""What genes, the columns that describe them, and the files of samples are called."""

import re
from collections.abc import Sequence

from privacy_core.tables.identifiers import letters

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
_GENE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|.+_[as]t$|ILMN_\d|A_\d\d_P|cg\d{8}|[NX][MR]_\d|hsa-|(gene|probe)[_. -]?\d|.+\|\d+$",
    re.IGNORECASE,
)
# TP53, HLA-A, C9orf72 and Trp53, but not a person's name.
_SYMBOL = re.compile(r"[A-Z]([A-Z0-9]{1,9}|[A-Za-z]{0,6}\d[A-Za-z0-9]{0,6})([-.][A-Za-z0-9.]+)?$")
_RAW_DATA = re.compile(r"\.(bam|sam|cram|cel|raw|mzml|wiff|d)(\.gz)?$", re.IGNORECASE)
# What aligners and counters add to a sample's name, a word at a time.
_TOOL_WORD = re.compile(
    r"([._ -]+(sort(ed)?|sortedbycoord|aligned|out|(mark|de|rm|no)dup(licate)?s?|filtered|merged|rna|seq|rnaseq"
    r"|augmented|star|htseq|rsem|salmon|kallisto|hisat2?|genes?|results|quant|abundance|expression|tpm|fpkm"
    r"|(feature|raw)?counts?|tab|tsv|csv|txt|sf|gz|zip|xlsx?)|[._-]*(ReadsPerGene|Aligned))$",
    re.IGNORECASE,
)


def names_genes(header: str) -> bool:
    """Whether a column of this name holds the names of genes, probes or proteins."""
    return bool(_GENE_HEADER.fullmatch(letters(header)))


def describes_genes(header: str) -> bool:
    return bool(_ANNOTATION.fullmatch(letters(header)))


def share_of_gene_ids(labels: Sequence[str]) -> float:
    return sum(bool(_GENE_ID.match(label)) for label in labels) / len(labels)


def share_of_symbols(labels: Sequence[str]) -> float:
    return sum(bool(_SYMBOL.match(label)) for label in labels) / len(labels)


def sample_of_file(path: str) -> str:
    """S1 for aligned/S1.sorted.bam, for S1_star_gene_counts.tsv and for S1/quant.sf."""
    steps = re.split(r"[/\\]", _RAW_DATA.sub("", path))
    for step in reversed(steps):
        bare, count = "." + step, 1
        while count:
            bare, count = _TOOL_WORD.subn("", bare)
        if bare[1:]:
            return bare[1:]
    return steps[-1]


def sample_names(headers: list[str]) -> list[str]:
    """The samples' own names, where their columns are named after the files of raw data."""
    if not all(map(_RAW_DATA.search, headers)):
        return headers
    by_file = list(map(sample_of_file, headers))
    by_folder = [["", *re.split(r"[/\\]", path)][-2] for path in headers]
    return next((names for names in (by_file, by_folder) if len(set(names) - {""}) == len(names)), headers)
