"""Columns that identify a person together, such as birth date, postcode and sex."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from privacy_core.names.clinical import BIRTH, DEMOGRAPHIC, PLACE, mentions
from privacy_core.study.chance import beyond_chance, coincidence_rate, owners
from privacy_core.values import Array

_MOST_COLUMNS = 6
_MOSTLY_UNIQUE = 0.5
_FEWEST_PLACES = 20
_LATEST_USUAL_BIRTH = 25 * 365.25  # days since 1970
_SHUFFLES = 3
# A generator that favours common values meets patients somewhat more often than real people do.
_FAR_BEYOND = 1.5


class Combinations:
    """The cohort's personal details, to be looked for in other tables.

    A column's values are a number a row, with NaN for a gap.
    """

    def __init__(
        self,
        kinds: Mapping[str, str],
        chosen: Sequence[str],
        units: Array,
        cohort: Callable[[str], Array],
        holdout: Callable[[str], Array],
    ) -> None:
        """`kinds` are those of the columns to consider, and `chosen` the steward's quasi-identifiers.

        `cohort` and `holdout` give a column's values by its name.
        """
        dates = [name for name, kind in kinds.items() if kind == "date"]
        self._births = [name for name in dates if _is_birth(name, cohort(name))]
        places = [
            name
            for name, kind in kinds.items()
            if mentions(name, PLACE) or (kind == "category" and _distinct(cohort(name)) >= _FEWEST_PLACES)
        ]
        self._anchors = {*self._births, *places, *set(chosen).intersection(dates)}
        others = [name for name in kinds if name in chosen or mentions(name, DEMOGRAPHIC)]
        named = dict.fromkeys([*self._births, *places[:2], *others, *dates] if self._anchors else ())
        self.pool = [name for name in named if _distinct(cohort(name)) > 1][:_MOST_COLUMNS]
        self._real = {name: (cohort(name), holdout(name)) for name in self.pool}
        self._units = units

    def find(self, release: Mapping[str, Array]) -> tuple[tuple[str, ...], Array] | None:
        """The combination that names most patients in the release, and a flag for each patient."""
        pool = [name for name in self.pool if name in release and _distinct(release[name])]
        sets: list[tuple[str, ...]] = [(name,) for name in self._births if name in pool]
        sets += [names for size in sorted({2, 3, len(pool)} - {0, 1}) for names in combinations(pool, size)]
        sets = [names for names in sets if self._anchors.intersection(names)]
        codes = {name: self._codes(name, release) for name in pool}
        found = [(names, self._named([codes[name] for name in names], len(sets))) for names in sets]
        # Of those that name as many, the fullest is the easiest to recognise.
        best = max(found, key=lambda each: (each[1].sum(), len(each[0])), default=None)
        return best if best and best[1].any() else None

    def _codes(self, name: str, release: Mapping[str, Array]) -> list[Array]:
        tables = [*self._real[name], release[name]]
        codes = pd.factorize(np.concatenate(tables))[0]
        return np.split(codes, np.cumsum([len(table) for table in tables[:2]]))

    def _named(self, columns: list[list[Array]], searches: int) -> Array:
        """`columns` has, for each column, its codes in the cohort, the holdout and the release."""
        draw = np.random.default_rng(0)
        # Values that are reused one column at a time meet in a row as often as in these shuffles.
        shuffles = range(_SHUFFLES if len(columns) > 1 else 0)
        tables = [[*codes, *(draw.permutation(codes[2]) for _ in shuffles)] for codes in columns]
        joint = joint_codes([np.concatenate(codes) for codes in tables])
        real, held_out, *offered = np.split(joint, np.cumsum([len(codes) for codes in tables[0][:-1]]))
        owner = owners(real, self._units, joint.max() + 1)
        patients = np.zeros(self._units.max() + 1, dtype=bool)
        if (owner >= 0).sum() >= _MOSTLY_UNIQUE * len(np.unique(self._units[real >= 0])):
            met, *by_chance = (owner[np.unique(rows[rows >= 0])] for rows in offered)
            shuffled = sum((each >= 0).sum() for each in by_chance) / max(1, sum(map(len, by_chance)))
            rate = max(coincidence_rate(real, self._units, owner, held_out, unseen=1), shuffled)
            hits = met[met >= 0]
            patients[hits] = beyond_chance(len(hits), len(met), _FAR_BEYOND * rate, searches)
        return patients


def joint_codes(columns: Sequence[Array]) -> Array:
    """One code for each combination of these columns' codes, and -1 where any is -1."""
    joint = np.zeros(len(columns[0]), dtype=np.int64)
    for codes in columns:
        joint = pd.factorize(joint * (codes.max(initial=0) + 2) + codes + 1)[0]
    return np.where(np.any([codes < 0 for codes in columns], axis=0), -1, joint)


def _distinct(values: Array) -> int:
    return len(pd.unique(values[~np.isnan(values)]))


def _is_birth(name: str, days: Array) -> bool:
    return mentions(name, BIRTH) or (_distinct(days) > 0 and bool(np.nanmedian(days) < _LATEST_USUAL_BIRTH))
