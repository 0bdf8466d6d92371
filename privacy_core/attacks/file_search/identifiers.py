"""Where the cohort's identifiers stand: single values, and combinations such as birth date and postcode."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.attacks.file_search.coincidence import beyond_chance, coincidence_rate, owners
from privacy_core.names.clinical import BIRTH, DEMOGRAPHIC, PLACE, mentions, sounds_like_number
from privacy_core.names.identifiers import Code, search_code, word_runs
from privacy_core.study.columns.identifiers import (
    FEWEST_CODES,
    Roster,
    are_readings,
    are_row_numbers,
    has_digits,
    holds_dates,
    is_numeric_identifier,
    long_numbers,
)
from privacy_core.study.columns.roles import Roles
from privacy_core.study.sheet import Sheet
from privacy_core.tables.cells.distinct import Cells
from privacy_core.values import Array

_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d]")
_SHORTEST_INSIDE_TEXT = 5
_TELLING_DIGITS = 6
_SHORTEST_NUMBERS = 5
_MOSTLY_UNIQUE = 0.7
# Single words, such as surnames, coincide often even where a cohort happens to repeat none.
_UNSEEN_NAMESAKES = 5
_COLUMNS_READ_WHOLE = 600
_ROWS_GLANCED_AT = 32


_MOST_COLUMNS = 6
_SINGLED_OUT_TOGETHER = 0.5  # the share of patients that a combination must single out
_FEWEST_PLACES = 20
_LATEST_USUAL_BIRTH = 25 * 365.25  # days since 1970
_SHUFFLES = 3
# A generator that favours common values meets patients somewhat more often than real people do.
_FAR_BEYOND = 1.5


def _codes(cells: Cells) -> list[Code | None]:
    """A code for each text; None for a fraction, a negative number or a text without letters or digits."""
    is_amount = (cells.numbers < 0) | (np.abs(np.modf(cells.numbers)[0]) > 0)
    codes = (search_code(text.removesuffix(".0")) for text in cells.texts)
    return [
        None if amount or code == ("", -1) else code for code, amount in zip(codes, is_amount, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Register:
    """One column of the cohort's identifiers."""

    name: str
    patient_of: dict[Code, int]  # only codes that one patient holds
    rate: float  # how often a code of this form would be a patient's by coincidence
    lengths: frozenset[int]  # of the codes' stems

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """The ascending numbers behind each stem."""
        return _by_stem(self.patient_of)

    def patients_among(self, offered: set[Code], searches: int) -> list[int]:
        """The patients whose codes are among these, if they are far more than invented codes would hit."""
        hits = offered & self.patient_of.keys()
        if not hits:
            return []
        alike = [code for code in offered if len(code[0]) in self.lengths]
        expected = self.rate * len(alike)
        is_whole_list = len(hits) == len(alike) == len(self.patient_of) >= FEWEST_CODES
        stems = {stem for stem, _ in hits}
        nearby = sum(
            _hits_nearby(numbers, self.numbers[stem])
            for stem, numbers in _by_stem(code for code in alike if code[0] in stems).items()
            if not stem or _counts_up(numbers, len(offered)) or not np.isin(numbers, self.numbers[stem]).all()
        )
        if is_whole_list or beyond_chance(
            len(hits), len(alike), max(expected, nearby) / len(alike), searches
        ):
            return [self.patient_of[code] for code in hits]
        return []


def _by_stem(codes: Iterable[Code]) -> dict[str, Array]:
    numbers = defaultdict(list)
    for stem, number in codes:
        numbers[stem].append(number)
    return {stem: np.sort(np.array(each, dtype=np.int64)) for stem, each in numbers.items()}


def _counts_up(ascending: Array, codes: int) -> bool:
    """Whether these count up from 0 or 1, as anybody would invent them. The column has so many `codes` in all."""
    is_a_run = len(ascending) == ascending[-1] - ascending[0] + 1 and ascending[0] in (0, 1)
    return bool(is_a_run and len(ascending) >= min(codes, FEWEST_CODES))


def _hits_nearby(offered: Array, real: Array) -> float:
    """How many hits invented numbers would score: as many as on the numbers around the real ones, near or far."""
    step = max(1, int(np.gcd.reduce(np.diff(real)))) if len(real) >= FEWEST_CODES else 1
    offered = offered[(offered - real[0]) % step == 0]
    own = np.isin(offered, real).sum()
    most, reach = 0.0, 2
    while reach == 2 or reach * step <= real[-1] - real[0]:
        around = np.searchsorted(real, offered + reach * step, "right")
        around -= np.searchsorted(real, offered - reach * step)
        most = max(most, (around.sum() - own) / (2 * reach))
        reach *= 4
    return most


def read_registers(cohort: Sheet, roles: Roles, roster: Roster, holdout: dict[str, Cells]) -> list[Register]:
    """The cohort's identifiers, and its other columns of nearly unique codes whatever their role.

    `holdout` has the holdout's columns under the cohort's names, and shows how often others share a code.
    """
    registers = []
    for name, cells in (roster.columns | _other_codes(cohort, roles, roster)).items():
        is_sure = name in roster.columns and name in (*roles.identifiers.named, "", roster.source)
        others = _codes(holdout[name]) if name in holdout else []
        codes = _codes(cells)
        if register := _register(name, cells, codes, others, roster.people.units, is_sure):
            registers.append(register)
            # A long number still names its patient when MRN is no longer written before it.
            if all(stem and number >= 10 ** (_TELLING_DIGITS - 1) for stem, number in register.patient_of):
                bare = {("", number): patient for (_, number), patient in register.patient_of.items()}
                registers.append(Register(name, bare, 0.0, frozenset([0])))
    return registers


def code_columns(cohort: Sheet, roles: Roles) -> list[str]:
    """Besides the identifiers, the columns that may hold codes: text, and long or numbered whole numbers."""
    text = [
        cohort.names[at] for at in np.flatnonzero(~cohort.is_numeric & (roles.of_column != "transcriptomic"))
    ]
    numbered = filter(sounds_like_number, roles.kinds)
    return list(dict.fromkeys([*text, *numbered, *long_numbers(cohort, _SHORTEST_NUMBERS)]))


def _other_codes(cohort: Sheet, roles: Roles, roster: Roster) -> dict[str, Cells]:
    found = {}
    for name in code_columns(cohort, roles):
        cells = cohort.cells(name)
        if name in roster.columns or len(cells.texts) < FEWEST_CODES or roles.kinds.get(name) == "date":
            continue
        words = cells.without_unit.words
        is_text = len(words) > len(cells.texts) / 2 and not are_readings(words)
        if (is_text or is_numeric_identifier(name, cells, _SHORTEST_NUMBERS)) and not holds_dates(cells):
            is_unique = owners(cells.codes, roster.people.units, len(cells.texts)) >= 0
            holders = len(np.unique(roster.people.units[cells.codes >= 0]))
            if is_unique.sum() >= _MOSTLY_UNIQUE * holders and not are_row_numbers(name, cells):
                found[name] = cells
    return found


def _register(
    name: str, cells: Cells, codes: list[Code | None], others: list[Code | None], units: Array, is_sure: bool
) -> Register | None:
    is_numbered = has_digits(cells)
    place: dict[Code, int] = {}
    recoded = [
        -1 if code is None or _is_filler(text, is_numbered) else place.setdefault(code, len(place))
        for code, text in zip(codes, cells.texts, strict=True)
    ]
    by_row = np.array([*recoded, -1])[cells.codes]
    owner = owners(by_row, units, len(place))
    patient_of = {code: patient for code, patient in zip(place, owner.tolist(), strict=True) if patient >= 0}
    if not patient_of:
        return None
    # A held-out code that the cohort lacks takes the place after the last, which nobody owns.
    held_out = np.array([place.get(code, len(place)) for code in others if code], dtype=np.intp)
    forms = _forms(cells.texts)
    unseen = int(not is_numbered or not (is_sure or forms >= 10**_TELLING_DIGITS))
    if not is_numbered and all(map(str.isalpha, cells.texts[:20])):
        unseen = _UNSEEN_NAMESAKES
    rate = coincidence_rate(by_row, units, np.append(owner, -1), held_out, unseen)
    if any(stem for stem, _ in patient_of):
        rate = max(rate, len(patient_of) / forms)
    return Register(name, patient_of, rate, frozenset(len(stem) for stem, _ in patient_of))


def _is_filler(text: str, among_numbered: bool) -> bool:
    """Whether this is the 0, 9999999 or "unknown" written where a number was not known."""
    return (among_numbered and not _DIGIT.search(text)) or set(text) in ({"0"}, {"9"}) or text == "1"


def _forms(texts: list[str]) -> float:
    """How many codes could be written like these: any digit for a digit, any letter where letters vary."""
    usual = sorted(texts, key=len)[len(texts) // 2]
    alike = [text for text in texts if len(text) == len(usual)][:200]
    sizes = [
        10
        if any(map(str.isdigit, column))
        else 26
        if _LETTER.match(column[0]) and len(set(column)) > 1
        else 1
        for column in list(zip(*alike, strict=True))[:30]
    ]
    return float(np.prod(sizes, dtype=np.float64))


def find_reused(
    registers: list[Register], sheet: Sheet, cohort: Sheet, patients: int
) -> Iterator[tuple[str, str, Array]]:
    """(the sheet's column, the cohort's, a flag for each patient) wherever real identifiers stand in a sheet.

    They may stand whole or inside a longer text, in any column, the index or the header. The last two are "".
    """
    if not registers:
        return
    names = [name for name in sheet.names if name not in cohort.position]
    columns = [*sheet.index_cells(), ("", Cells(np.arange(len(names)), names))]
    columns += [(name, sheet.cells(name)) for name in _suspects(registers, sheet)]
    offers = [(name, _offered(cells)) for name, cells in columns if not are_row_numbers(name, cells)]
    numeric = sum(any(not stem for stem, _ in offered) for _, offered in offers)
    for register in registers:
        for name, offered in offers:
            if found := register.patients_among(offered, len(registers) * max(1, numeric)):
                yield name, register.name, np.bincount(found, minlength=patients) > 0


def _suspects(registers: list[Register], sheet: Sheet) -> list[str]:
    """The columns with text, and the numeric ones that hold a patient's number. A matrix gets a glance."""
    suspect = ~sheet.is_numeric
    numbers = [register.numbers[""] for register in registers if "" in register.numbers]
    numeric = np.flatnonzero(sheet.is_numeric)
    if numbers:
        real, end = np.concatenate(numbers).astype(np.float64), _COLUMNS_READ_WHOLE // 2
        glance = sheet.numbers(numeric, slice(_ROWS_GLANCED_AT))[0]
        suspect[numeric] = _is_in(glance, real).mean(axis=1) > 0.5
        ends = np.union1d(numeric[:end], numeric[-end:])
        values = sheet.numbers(ends)[0]
        suspect[ends] = ~(values > np.floor(values)).any(axis=1) & _is_in(values, real).any(axis=1)
    return [sheet.names[at] for at in np.flatnonzero(suspect)]


def _is_in(values: Array, real: Array) -> Array:
    found = (values >= real.min()) & (values <= real.max())
    found[found] = np.isin(values[found], real)
    return found


def _offered(cells: Cells) -> set[Code]:
    runs = (" ".join(run) for text in cells.words if not text.isalnum() for run in word_runs(text))
    inside = {search_code(run) for run in runs if len(run) >= _SHORTEST_INSIDE_TEXT}
    return inside.union(filter(None, _codes(cells)))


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
        cells = np.array([np.concatenate(codes) for codes in tables])
        joint = np.where((cells < 0).any(axis=0), -1, equal_rows(cells).of)
        real, held_out, *offered = np.split(joint, np.cumsum([len(codes) for codes in tables[0][:-1]]))
        owner = owners(real, self._units, joint.max() + 1)
        patients = np.zeros(self._units.max() + 1, dtype=bool)
        if (owner >= 0).sum() >= _SINGLED_OUT_TOGETHER * len(np.unique(self._units[real >= 0])):
            met, *by_chance = (owner[np.unique(rows[rows >= 0])] for rows in offered)
            shuffled = sum((each >= 0).sum() for each in by_chance) / max(1, sum(map(len, by_chance)))
            rate = max(coincidence_rate(real, self._units, owner, held_out, unseen=1), shuffled)
            hits = met[met >= 0]
            patients[hits] = beyond_chance(len(hits), len(met), _FAR_BEYOND * rate, searches)
        return patients


def _distinct(values: Array) -> int:
    return len(pd.unique(values[~np.isnan(values)]))


def _is_birth(name: str, days: Array) -> bool:
    return mentions(name, BIRTH) or (_distinct(days) > 0 and bool(np.nanmedian(days) < _LATEST_USUAL_BIRTH))
