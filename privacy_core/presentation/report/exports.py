"""Results as CSV that a spreadsheet opens without running anything."""

import csv
import re
from collections.abc import Mapping

import pandas as pd

from privacy_core.assessment.result import Assessment

CONFIDENTIAL = "CONFIDENTIAL: names patients, internal use only"
# Where the list separator is a semicolon, Excel ignores our quotes and starts a cell after each one.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-+=@＝＋－＠])|^(?=[\t\r\n])")
_BYTE_ORDER_MARK = "\ufeff"  # without it Excel does not read UTF-8


def results_csv(assessment: Assessment) -> str:
    """A row for each generator, replicate and configuration of an attack; or one that says why it has none."""
    unassessed = [
        {"generator": each.name, "verdict": each.verdict, "not_measured": each.summary}
        for each in assessment.generators
        if not each.results
    ]
    return _csv(pd.DataFrame([*assessment.to_frame().to_dict("records"), *unassessed]))


def exposed_csv(tables: Mapping[str, pd.DataFrame]) -> str:
    """Each generator's patients, most exposed first. Every row is marked, so that no extract loses the mark."""
    marked = [
        pd.DataFrame(
            {"Handling": CONFIDENTIAL, "Generator": name, "Rank": range(1, len(table) + 1)}, index=table.index
        ).join(table)
        for name, table in tables.items()
    ]
    return _csv(pd.concat(marked))


def _csv(frame: pd.DataFrame) -> str:
    inert = frame.map(_as_text).rename(columns=_as_text)
    text: str = inert.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    return _BYTE_ORDER_MARK + text


def _as_text(cell: object) -> object:
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell
