"""SPSS and Stata keep a code and show a label, and an export may hold either."""

from collections.abc import Mapping

import numpy as np

from privacy_core.tables.cells.distinct import Cells, spelling_key


def written_like(
    cells: Cells, labels: Mapping[str, str], cohort: Cells, cohort_labels: Mapping[str, str]
) -> Cells:
    """Another table's column with the cohort's labels for its codes, or the cohort's codes for its labels.

    Each mapping gives a file's label by code. The column is left as it is unless that makes more of it the
    cohort's.
    """
    search_code = {spelling_key(label): code for code, label in labels.items()}
    label_of = {spelling_key(code): label for code, label in cohort_labels.items()}
    codes = [search_code.get(spelling_key(text), text) for text in cells.texts]
    rewritten = [label_of.get(spelling_key(code), code) for code in codes]
    known = set(map(spelling_key, cohort.texts))

    def cells_known(texts: list[str]) -> int:
        return int(cells.counts @ np.array([spelling_key(text) in known for text in texts], dtype=np.int64))

    return Cells(cells.codes, rewritten) if cells_known(rewritten) > cells_known(cells.texts) else cells
