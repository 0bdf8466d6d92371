"""Personal details that identify a patient together, such as birth date, postcode and sex."""

from itertools import combinations, compress

import numpy as np
import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.attacks.file_search.alignment import as_numbers, is_day_first
from privacy_core.attacks.file_search.coincidence import beyond_chance, coincidence_rate, owners
from privacy_core.names.clinical import BIRTH, DEMOGRAPHIC, PLACE, mentions
from privacy_core.study.columns.clinical_kinds import suggest_kind
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.encoding.days import Days, day_origin
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

_MOST_IGNORED_READ = 300
_MOST_COLUMNS = 6
_SINGLED_OUT_TOGETHER = 0.5  # the share of patients that a combination must single out
_FEWEST_PLACES = 20
_LATEST_USUAL_BIRTH = 25 * 365.25  # days since 1970
_SHUFFLES = 3
# A generator that favours common values meets patients somewhat more often than real people do.
_FAR_BEYOND = 1.5


class Combinations:
    """The cohort's personal details, ignored ones too, to be looked for in other tables."""

    def __init__(self, cohort: TaggedCohort, others: Sheet | None) -> None:
        """`others` are other real people under the same column names, who show how often details coincide."""
        sheet, chosen = cohort.sheet, cohort.sheet.settings.quasi_identifiers or ()
        ignored = [
            name
            for name in compress(sheet.names, cohort.roles == "ignore")
            if mentions(name, DEMOGRAPHIC) or not sheet.is_numeric[sheet.position[name]]
        ][:_MOST_IGNORED_READ]
        kinds = cohort.kinds | {name: suggest_kind(name, sheet.cells(name)) for name in ignored}
        dates = [name for name in kinds if kinds[name] == "date"]
        origin = day_origin(sheet, dates)
        self._days = {
            name: Days(name, sheet.cells(name), is_day_first(sheet, name), origin) for name in dates
        }

        def variety(name: str) -> int:
            return _distinct(self._values(name, sheet, name))

        self._births = [
            name
            for name in dates
            if mentions(name, BIRTH) or self._days[name].typical_day < _LATEST_USUAL_BIRTH
        ]
        places = [
            name
            for name, kind in kinds.items()
            if mentions(name, PLACE) or (kind == "category" and variety(name) >= _FEWEST_PLACES)
        ]
        self._anchors = {*self._births, *places, *set(chosen).intersection(dates)}
        details = [name for name in kinds if name in chosen or mentions(name, DEMOGRAPHIC)]
        named = dict.fromkeys([*self._births, *places[:2], *details, *dates] if self._anchors else ())
        self.names = [name for name in named if variety(name) > 1][:_MOST_COLUMNS]
        self._real = self._columns(sheet, {name: name for name in self.names})
        self._held_out = self._columns(others, {name: name for name in self.names}) if others else {}
        self._people = cohort.roster.people

    def _values(self, name: str, sheet: Sheet, own_name: str) -> Array:
        return as_numbers(sheet, own_name, self._days.get(name))

    def _columns(self, sheet: Sheet, names: dict[str, str]) -> dict[str, Array]:
        return {name: self._values(name, sheet, names[name]) for name in self.names if name in names}

    def find(self, sheet: Sheet, names: dict[str, str]) -> tuple[tuple[str, ...], Array] | None:
        """The combination that names most patients, and a flag for each. `names` are the sheet's for the cohort's."""
        columns = {
            name: (self._real[name], self._held_out.get(name, np.empty(0)), values)
            for name, values in self._columns(sheet, names).items()
            if _distinct(values)
        }
        sets: list[tuple[str, ...]] = [(name,) for name in self._births if name in columns]
        for size in sorted({2, 3, len(columns)} - {0, 1}):
            sets += combinations(columns, size)
        sets = [each for each in sets if self._anchors.intersection(each)]
        found = [(each, self._named([columns[name] for name in each], len(sets))) for each in sets]
        # Of those that name as many, the fullest is the easiest to recognise.
        best = max(found, key=lambda each: (each[1].sum(), len(each[0])), default=None)
        return best if best and best[1].any() else None

    def _named(self, columns: list[tuple[Array, Array, Array]], searches: int) -> Array:
        """`columns` has each column's values in the cohort, the holdout and the release."""
        draw, units = np.random.default_rng(0), self._people.units
        # Values that are reused one column at a time meet in a row as often as in these shuffles.
        shuffles = range(_SHUFFLES if len(columns) > 1 else 0)
        tables = [[*values, *(draw.permutation(values[2]) for _ in shuffles)] for values in columns]
        cells = np.array([np.concatenate(values) for values in tables])
        joint = np.where(np.isnan(cells).any(axis=0), -1, equal_rows(cells).of)
        real, held_out, *offered = np.split(joint, np.cumsum([len(values) for values in tables[0][:-1]]))
        owner = owners(real, units, joint.max() + 1)
        patients = np.zeros(self._people.count, dtype=bool)
        if (owner >= 0).sum() >= _SINGLED_OUT_TOGETHER * len(np.unique(units[real >= 0])):
            met, *by_chance = (owner[np.unique(rows[rows >= 0])] for rows in offered)
            shuffled = sum((each >= 0).sum() for each in by_chance) / max(1, sum(map(len, by_chance)))
            rate = max(coincidence_rate(real, units, owner, held_out, unseen=1), shuffled)
            hits = met[met >= 0]
            patients[hits] = beyond_chance(len(hits), len(met), _FAR_BEYOND * rate, searches)
        return patients


def _distinct(values: Array) -> int:
    return len(pd.unique(values[~np.isnan(values)]))
