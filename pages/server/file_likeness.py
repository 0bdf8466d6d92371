"""Whether two files are parts of one table, or tables of their own."""

import re

import numpy as np

from privacy_core.assessment.naming import split_ending
from privacy_core.tables import LoadedTable, are_stacked
from privacy_core.tables.layers import layers_of

_PART_OF_A_TABLE = re.compile(
    r"(?<![a-z])(clinical|patients?|samples?|pheno(type)?s?|(meta)?data|expr(ession)?|genes?|counts|matrix"
    r"|m?rna(seq)?|tpm|mut(ations?)?|maf|cn[av]|copy.?numbers?|gistic|meth(ylation)?|prot(eins?|eomics)|rppa"
    r"|all.?thresholded|by.?genes|seq(.v2)?|rsem|fpkm|median|extended|betas?|hm(27|450)|long)(?![a-z])",
    re.IGNORECASE,
)


def shared_stem(name: str) -> str:
    """'ctgan_1' for both ctgan_1_clinical.tsv and ctgan_1_expression.tsv.gz."""
    return "_".join(re.findall(r"[^\W_]+", _PART_OF_A_TABLE.sub("", split_ending(name)[0])))


def mostly_share_columns(one: LoadedTable, other: LoadedTable) -> bool:
    ours, theirs = one.frame.columns, other.frame.columns
    return len(ours.intersection(theirs)) > min(len(ours), len(theirs)) / 2


def look_alike(one: LoadedTable | None, other: LoadedTable | None) -> bool:
    """Whether the files hold the same things about other rows, as a cohort and its release do."""
    if not (one and other) or one.one_sample or other.one_sample or not mostly_share_columns(one, other):
        return False
    # Two layers may use the same gene names.
    return (
        not (_is_matrix(one) and _is_matrix(other))
        or layers_of(one) == layers_of(other)
        or are_stacked([one, other])
    )


def are_parts_of_a_release(one: LoadedTable, other: LoadedTable) -> bool:
    return shared_stem(one.name) == shared_stem(other.name) and not look_alike(one, other)


def _is_matrix(file: LoadedTable) -> bool:
    """Identifiers and numbers, and nothing else."""
    text = file.frame.columns[file.frame.dtypes.to_numpy() != np.dtype(float)]
    keys = {file.reading.identifier, file.origin.sample}
    return file.reading.identifier is not None and set(text) <= keys
