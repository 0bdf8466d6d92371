"""A harmless mark on each training table, which a release inherits only if it was made from that table.

A generator that ignored its table, or reused a model, treats members and outsiders alike, and would be cleared.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from privacy_core.errors import InputError, name_list
from privacy_core.values import Array, Frozen

_SIGNS = 3  # pairs, or shifted columns, in one mark. Most of them must show
_CANDIDATES = 5  # pairs looked at for each that is needed
_STEP = 3  # standard deviations between one trial's shift and the next
_DECIMALS = 10  # under any table's precision, and over the error of adding a shift and taking it off


class Mark(Frozen):
    """Pairs of columns whose values are exchanged; or, where no columns lie far apart, amounts added to some."""

    exchanged: tuple[tuple[str, str], ...] = ()
    shifted: tuple[tuple[str, float], ...] = ()

    @property
    def columns(self) -> list[str]:
        return [*(name for pair in self.exchanged for name in pair), *(name for name, _ in self.shifted)]

    def values(self, table: pd.DataFrame, *, undo: bool = False) -> dict[str, pd.Series]:
        """What its columns hold once the mark is put on `table`, or taken off."""
        changed = {
            name: _numbers(table, other) for pair in self.exchanged for name, other in (pair, pair[::-1])
        }
        for name, amount in self.shifted:
            step = int(amount) if amount.is_integer() else amount
            changed[name] = (_numbers(table, name) + (-step if undo else step)).round(_DECIMALS)
        return changed

    def applied(self, table: pd.DataFrame, *, undo: bool = False) -> pd.DataFrame:
        marked = table.copy(deep=False)
        for name, values in self.values(table, undo=undo).items():
            marked.isetitem(place_of(table, name), values.array)
        return marked


def place_of(table: pd.DataFrame, name: str) -> int:
    """Raises ValueError if the table has no such column."""
    return [str(each) for each in table.columns].index(name)


def _numbers(table: pd.DataFrame, name: str) -> pd.Series:
    return pd.to_numeric(table.iloc[:, place_of(table, name)], errors="coerce")


def choose_marks(
    cohort: pd.DataFrame, genes: Sequence[str], numbers: Sequence[str], parts: int, rng: np.random.Generator
) -> tuple[Mark, ...]:
    """A mark for each part. `genes` are one layer's columns, and `numbers` all that are measured as numbers.

    Raises InputError if no column can carry one.
    """
    pairs = _far_apart(cohort[sorted(genes)], _SIGNS * parts * _CANDIDATES, rng)
    if len(pairs) >= _SIGNS * parts:
        return tuple(Mark(exchanged=tuple(pairs[part::parts][:_SIGNS])) for part in range(parts))
    values = cohort[sorted(numbers)]
    usable = values.columns[(values.notna().mean() > 0.5) & (values.min() < values.max())]
    if not len(usable):
        raise InputError(
            "Trial runs need a column of numbers, to mark which release came from which table, and the cohort has "
            "none. Use a holdout instead."
        )
    shifts = [
        [
            (str(name), float(round(times * _round_step(values[name]), _DECIMALS)))
            for times in rng.permutation(parts) + 1
        ]
        for name in rng.permutation(usable)[:_SIGNS]
    ]
    return tuple(Mark(shifted=each) for each in zip(*shifts, strict=True))


def _far_apart(genes: pd.DataFrame, most: int, rng: np.random.Generator) -> list[tuple[str, str]]:
    """Random pairs of a low and a high gene whose values hardly overlap."""
    means, count = genes.mean().dropna(), min(most, genes.shape[1] // 4)
    ascending = means.index[np.argsort(means.to_numpy(np.float32), kind="stable")]
    lows, highs = rng.permutation(ascending[:count]), rng.permutation(ascending[::-1][:count])
    below, above = genes[lows].quantile(0.9).to_numpy(), genes[highs].quantile(0.1).to_numpy()
    return [
        (str(low), str(high)) for low, high, apart in zip(lows, highs, below < above, strict=True) if apart
    ]


def _round_step(column: pd.Series) -> float:
    """To one digit, so that it adds no decimals to the column."""
    step = float(f"{_STEP * column.std():.1g}")
    return max(round(step), 1) if (column.dropna() % 1 == 0).all() else step


def marked_part(release: pd.DataFrame, label: str, cohort: pd.DataFrame, marks: Sequence[Mark]) -> int:
    """The place of the one mark that the release carries. Raises InputError, with the cause, if there is none."""
    names = list(dict.fromkeys(name for mark in marks for name in mark.columns))
    if absent := sorted(set(names) - set(map(str, release.columns))):
        raise InputError(
            f"{label} lacks columns that tell which trial it is: {name_list(absent)}. Give a release of this "
            "cohort, with all the columns of its training table under their names."
        )
    usual, found = (
        pd.DataFrame({name: _numbers(each, name) for name in names}) for each in (cohort, release)
    )
    medians = usual.median().to_frame().T.astype(float)
    expected: Array = pd.concat([medians, *(mark.applied(medians) for mark in marks)]).to_numpy(float)
    gaps = np.abs(expected - found.median().to_numpy(float, na_value=np.nan))
    shows = gaps == gaps.min(axis=0)
    carried = [
        part for part, mark in enumerate(marks) if shows[part + 1, np.isin(names, mark.columns)].mean() > 0.5
    ]
    if len(carried) != 1:
        raise InputError(
            f"{label} does not carry the mark of any one training table. The generator ignored its table, reused an "
            "earlier model or saw the whole cohort; or the file belongs to other trials. Train it afresh on that "
            "table alone, with the values as they are."
        )
    return carried[0]
