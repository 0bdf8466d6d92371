"""Tells rows of totals, statistics and notes from the patients above them."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from privacy_core.tables.collect import Columns
from privacy_core.values import Array

_STATISTIC = re.compile(
    r"((grand |sub ?|overall )?totals?|sum|mean|average|avg|median|st(an)?d(ard)?\.? ?dev(iation)?|variance"
    r"|minimum|maximum|all (patients|samples)|overall|gesamt(summe|ergebnis)?|insgesamt|summe|mittelwert"
    r"|durchschnitt|standardabweichung|somme|moyenne|médiane|[ée]cart[- ]type|total général|suma|media|média"
    r"|mediana|promedio|totale|somma|soma|totaal|gemiddelde|summa|medelvärde|razem|średnia|celkem|итого|всего"
    r"|среднее|合計|合计|总计|平均)\W*(\(.*\)|±.*|\bn ?=.*)?\W*",
    re.IGNORECASE,
)
# These are also people's names, initials or genes.
_SHORT_STATISTIC = re.compile(
    r"(min|max|n|s\.?d|sem?|std|var|iqr|range|count|q[13]|[257][05]%)\W*", re.IGNORECASE
)
_MOST_FOOTER_ROWS = 15
_COLUMNS_SEEN = 200
_ROWS_SEEN = 2_000


def is_statistic(label: object) -> bool:
    """Total, Mean, Mittelwert (n = 40) and the like."""
    return isinstance(label, str) and len(label) < 60 and bool(_STATISTIC.fullmatch(label))


def closing_statistics(labels: Sequence[str]) -> int:
    """How many of a matrix's last rows are statistics of its genes."""
    closing = takewhile(lambda label: is_statistic(label) or _SHORT_STATISTIC.fullmatch(label), labels[::-1])
    return max((count for count, label in enumerate(closing, 1) if is_statistic(label)), default=0)


def patient_rows(columns: Columns) -> Array:
    """The mask of all rows but subtotals, and the totals, statistics and notes at the end."""
    labels = columns.text[0]
    rows = np.ones(len(labels), bool)
    body = labels[: max(len(labels) - _MOST_FOOTER_ROWS, (len(labels) + 1) // 2)][:_ROWS_SEEN]
    strays = _stray_labels(labels, body, has_words=bool(columns.worded[0]))
    end = len(rows)
    while end > max(len(body), len(rows) - _MOST_FOOTER_ROWS) and _may_close(columns, end - 1, strays):
        end -= 1
    closing = range(end, len(rows))
    told = [row for row in closing if is_statistic(labels[row]) or _is_note(columns, row)]
    told += [row for row in closing if _summarises(columns.numbers[:, :_COLUMNS_SEEN], end, row)]
    if told:
        # Beside a mean, a stray label is a statistic in words that are not listed here.
        rows[end:] = [row < min(told) and not strays[row] for row in closing]
    rows[[row for row in np.flatnonzero(strays) if is_statistic(labels[row])]] = False
    return rows


def _stray_labels(labels: Array, body: Array, has_words: bool) -> Array:
    """Which first cells are unlike those of the `body`: no identifier of its kind, number or usual category."""
    present = pd.Series(body).dropna()
    if not has_words or len(present) < 2:
        return np.zeros(len(labels), bool)
    shapes = present.map(_shape).value_counts()
    usual = set(shapes.index[shapes >= max(2, len(present) / 5)])
    repeats = pd.Series(labels).value_counts()
    is_category = present.nunique() * 3 <= len(present)
    is_stray = [
        isinstance(label, str)
        and ((usual and _shape(label) not in usual) or (is_category and repeats[label] == 1))
        for label in labels
    ]
    return np.array(is_stray, bool)


def _shape(label: str) -> str:
    if re.fullmatch(r"[\d.+-]+", label):
        return "number"
    return "code" if re.fullmatch(r"\S*\d\S*", label) else "words"


def _may_close(columns: Columns, row: int, strays: Array) -> bool:
    """Whether a row near the end could be a total or a note."""
    labels, words = columns.text[0], _words(columns, row)
    if not isinstance(label := labels[row], str):
        return all(map(is_statistic, words[:1]))
    is_once = (labels == label).sum() == 1
    if is_once and (is_statistic(label) or (label.count(" ") >= 2 and _is_note(columns, row))):
        return True
    is_short = _SHORT_STATISTIC.fullmatch(label) and any(map(is_statistic, labels[-_MOST_FOOTER_ROWS:]))
    return bool(strays[row] and (not words or (is_once and is_short)))


def _words(columns: Columns, row: int) -> list[str]:
    """A row's cells that are no numbers, but for the first."""
    cells = [(values[row], columns.numbers[row, place]) for place, values in columns.text.items() if place]
    return [cell for cell, number in cells if isinstance(cell, str) and np.isnan(number)]


def _is_note(columns: Columns, row: int) -> bool:
    words = _words(columns, row)
    if not isinstance(columns.text[0][row], str):
        return bool(words)
    return not words and bool(np.isnan(columns.numbers[row]).all())


def _summarises(numbers: Array, end: int, row: int) -> bool:
    """Whether a row holds the means, sums or deviations of the rows before `end`, however it is rounded."""
    above = pd.DataFrame(numbers[:end]).replace([np.inf, -np.inf], np.nan)
    spread, shown = above.std().to_numpy(), numbers[row]
    telling = np.isfinite(shown) & (spread > 0)
    if telling.sum() < 2:
        return False
    shown, spread = shown[telling], spread[telling]
    decimals = next((count for count in range(6) if (shown.round(count) == shown).all()), 6)
    rounding = 0.51 * 10.0**-decimals
    # Too coarse a figure could be a patient's own.
    close = np.minimum(rounding, spread / 20)
    statistics = (above.mean(), above.sum(), above.std(), above.std(ddof=0))
    return any((np.abs(each.to_numpy()[telling] - shown) <= close).mean() >= 0.75 for each in statistics)
