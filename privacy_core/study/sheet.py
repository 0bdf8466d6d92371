"""One way into a DataFrame, whatever its dtypes, names and index."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from privacy_core.errors import InputError
from privacy_core.names.columns import match_names, number_repeats
from privacy_core.settings import Settings
from privacy_core.study.remarks import Notice, Remark
from privacy_core.tables.cells.distinct import Cells, distinct_cells, numbers_of, without_codes
from privacy_core.tables.frames import selector
from privacy_core.tables.origin import Origin, origin_of
from privacy_core.values import Array

# Past this many text columns, a few rows decide which of them hold numbers.
_MANY_TEXT_COLUMNS = 500
_ROWS_GLANCED_AT = 20

PREFIX = "missingindicator_"


class Sheet:
    """A table under unique text names, with its missing indicators applied. It never changes the frame."""

    def __init__(
        self, frame: pd.DataFrame, label: str, settings: Settings, cohort: "Sheet | None" = None
    ) -> None:
        """`cohort` is the sheet that a holdout or a release is to be compared with."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"{label} is a {type(frame).__name__}, not a table. Give a pandas DataFrame.")
        self.label, self.settings = label, settings
        self.day_first = None if settings.date_order is None else settings.date_order == "day_first"
        self.origin = origin_of(frame)
        self.frame = apply_missing_indicators(
            _with_unlisted_genes(frame, self.origin, cohort.origin) if cohort else frame
        )
        self.rows = len(frame)
        self.names, repeated = number_repeats([str(name) for name in self.frame.columns.tolist()])
        self.remarks = defaultdict[Remark, list[str]](list, {Notice.REPEATED: repeated})
        self.position = dict(zip(self.names, range(len(self.names)), strict=True))
        self._dtype_kinds = np.array([dtype.kind for dtype in self.frame.dtypes.tolist()], dtype="U1")
        self._markers = self.origin.markers(settings.missing_markers)
        self._cells: dict[str, Cells] = {}

    @cached_property
    def is_numeric(self) -> Array:
        """Which columns hold nothing but numbers, as far as can be told without reading each."""
        numeric = np.isin(self._dtype_kinds, list("fiu"))
        text = np.flatnonzero(self._dtype_kinds == "O")
        if len(text) > _MANY_TEXT_COLUMNS:
            glance = self.frame.iloc[:_ROWS_GLANCED_AT, text].to_numpy(dtype=object)
            cells = distinct_cells(glance.ravel(), self._markers)
            is_word = cells.by_row(np.isnan(cells.numbers)).reshape(glance.shape)
            numeric[text] = ~(is_word == 1).any(axis=0) & (is_word == 0).any(axis=0)
            numeric[text[[isinstance(cell, bool) for cell in glance[0]]]] = False
        return numeric

    def positions(self, names: Sequence[str]) -> Array:
        return np.array([self.position[name] for name in names], dtype=np.intp)

    def names_at(self, positions: Array) -> list[str]:
        return [self.names[at] for at in positions.tolist()]

    def sentences(self, remarks: Iterable[Remark], excused: Container[str] = ()) -> list[str]:
        """Those of these remarks that apply to any of its columns, other than the `excused`."""
        names = {remark: [name for name in self.remarks[remark] if name not in excused] for remark in remarks}
        return [remark.about(self.label, each) for remark, each in names.items() if each]

    def cells(self, name: str) -> Cells:
        if name not in self._cells:
            self._cells[name] = distinct_cells(self.frame.iloc[:, self.position[name]], self._markers)
        return self._cells[name]

    def index_cells(self) -> list[tuple[str, Cells]]:
        """Each level of the index with its name, which is empty where it has none. Not pandas' own numbering."""
        index = self.frame.index
        if isinstance(index, pd.RangeIndex) and index.name is None and index.start in (0, 1):
            return []
        return [
            ("" if name is None else str(name), distinct_cells(index.get_level_values(level), self._markers))
            for level, name in enumerate(index.names)
        ]

    def numbers(self, positions: Array, rows: slice = slice(None)) -> tuple[Array, Array]:
        """Columns × rows in float64, perhaps a view of the frame, and each column's count of words (NaN)."""
        words = np.zeros(len(positions), dtype=np.int64)
        is_text = ~np.isin(self._dtype_kinds[positions], list("fiub"))
        if not is_text.any():
            return self._plain_numbers(positions, rows), words
        block = self.frame.iloc[rows, positions[is_text]].to_numpy(dtype=object).T
        values = np.empty((len(positions), block.shape[1]))
        values[~is_text] = self._plain_numbers(positions[~is_text], rows)
        values[is_text], is_word = numbers_of(block, self._markers)
        words[is_text] = is_word.sum(axis=1)
        return values, words

    def _plain_numbers(self, positions: Array, rows: slice) -> Array:
        block = self.frame.iloc[rows, selector(positions)]
        try:
            values = block.to_numpy(dtype=np.float64)
        except (TypeError, ValueError):  # nullable dtypes with gaps
            values = block.astype(np.float64).to_numpy()
        return without_codes(values.T, self._markers)


def _with_unlisted_genes(frame: pd.DataFrame, origin: Origin, cohort: Origin) -> pd.DataFrame:
    """A table read from a list of mutations, with zeros for the cohort's genes that it does not list."""
    own = next((block for block in origin.blocks if block.lists_only_hits), None)
    theirs = next((block for block in cohort.blocks if own and block.layer == own.layer), None)
    if own is None or theirs is None:
        return frame
    # Only one of the two may have needed the layer's name before its genes.
    listed = {name.removeprefix(f"{own.layer}:"): name for name in own.columns}
    wanted = {name.removeprefix(f"{own.layer}:"): name for name in theirs.columns}
    renamed = frame.rename(columns={listed[gene]: wanted[gene] for gene in listed.keys() & wanted})
    unlisted = [name for gene, name in wanted.items() if gene not in listed]
    return pd.concat([renamed, pd.DataFrame(0.0, frame.index, unlisted)], axis=1)


def apply_missing_indicators(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with X blank wherever `missingindicator_X` is set, and without the indicators.

    Whole names are matched. A generator's fractional indicator is set from 0.5 up.
    """
    names = [str(name) for name in frame.columns.tolist()]
    indicators = {name[len(PREFIX) :]: at for at, name in enumerate(names) if name.startswith(PREFIX)}
    if not indicators:
        return frame
    kept = [at for at, name in enumerate(names) if not name.startswith(PREFIX)]
    position = {names[at]: at for at in reversed(kept)}
    matches = match_names(list(indicators), list(position), {})
    targets = [position[name] for name in matches.values()]

    cells = frame.iloc[:, [indicators[name] for name in matches]].to_numpy(dtype=object)
    is_set = (numbers_of(cells, ())[0] >= 0.5) | (cells.astype(str) == "T")  # R writes T for TRUE
    masked = frame.iloc[:, targets].mask(is_set)

    untouched = sorted(set(kept) - set(targets))
    result = pd.concat([frame.iloc[:, untouched], masked], axis=1).iloc[:, np.argsort(untouched + targets)]
    result.attrs = dict(frame.attrs)
    return result
