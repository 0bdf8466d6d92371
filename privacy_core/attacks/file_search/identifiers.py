"""Where the cohort's identifiers stand in a table, whole or inside a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from privacy_core.attacks.file_search.coincidence import beyond_chance, coincidence_rate, owners
from privacy_core.names.clinical import sounds_like_number
from privacy_core.names.identifiers import Code, search_code, word_runs
from privacy_core.study.columns import identifiers
from privacy_core.study.columns.clinical_kinds import holds_dates
from privacy_core.study.columns.identifiers import FEWEST_CODES, are_readings, has_digits, long_numbers
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.columns.roster import are_row_numbers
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

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """The ascending numbers behind each stem."""
        return _by_stem(self.patient_of)

    def patients_among(self, offered: set[Code], searches: int) -> list[int]:
        """The patients whose codes are among these, if they are far more than invented codes would hit."""
        hits = offered & self.patient_of.keys()
        if not hits:
            return []
        lengths = set(map(len, self.numbers))
        alike = [code for code in offered if len(code[0]) in lengths]
        is_whole_list = len(hits) == len(alike) == len(self.patient_of) >= FEWEST_CODES
        stems = {stem for stem, _ in hits}
        nearby = sum(
            _hits_nearby(numbers, self.numbers[stem])
            for stem, numbers in _by_stem(code for code in alike if code[0] in stems).items()
            if not stem or _counts_up(numbers, len(offered)) or not np.isin(numbers, self.numbers[stem]).all()
        )
        rate = max(self.rate, nearby / len(alike))
        is_reused = is_whole_list or beyond_chance(len(hits), len(alike), rate, searches)
        return [self.patient_of[code] for code in hits] if is_reused else []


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


def read_registers(cohort: TaggedCohort, others: Sheet | None) -> list[Register]:
    """The cohort's identifiers, and its other columns of nearly unique codes whatever their role."""
    registers = []
    numbered = list(filter(sounds_like_number, cohort.kinds))
    numbered += long_numbers(cohort.sheet, _SHORTEST_NUMBERS, set(cohort.genes))
    rest = (name for name in (*cohort.text_columns, *numbered) if name not in cohort.roster.columns)
    coded = {name: cohort.sheet.cells(name) for name in rest if _holds_unique_codes(cohort, name)}
    for name, cells in (cohort.roster.columns | coded).items():
        # Other real people show how often a code is shared.
        held_out = _codes(others.cells(name)) if others and name in others.position else []
        if register := _register(cohort, name, cells, held_out):
            registers.append(register)
            # A long number still names its patient when MRN is no longer written before it.
            if all(stem and number >= 10 ** (_TELLING_DIGITS - 1) for stem, number in register.patient_of):
                bare = {("", number): patient for (_, number), patient in register.patient_of.items()}
                registers.append(Register(name, bare, 0.0))
    return registers


def _holds_unique_codes(cohort: TaggedCohort, name: str) -> bool:
    cells, units = cohort.sheet.cells(name), cohort.roster.people.units
    if len(cells.texts) < FEWEST_CODES or cohort.kinds.get(name) == "date" or holds_dates(cells):
        return False
    words = cells.without_unit.words
    is_text = len(words) > len(cells.texts) / 2 and not are_readings(words)
    is_code = is_text or identifiers.is_numeric_identifier(name, cells, _SHORTEST_NUMBERS)
    if not is_code or are_row_numbers(name, cells):
        return False
    is_unique = owners(cells.codes, units, len(cells.texts)) >= 0
    return bool(is_unique.sum() >= _MOSTLY_UNIQUE * len(np.unique(units[cells.codes >= 0])))


def _register(cohort: TaggedCohort, name: str, cells: Cells, others: list[Code | None]) -> Register | None:
    roster, is_numbered = cohort.roster, has_digits(cells)
    place: dict[Code, int] = {}
    recoded = [
        -1 if code is None or _is_filler(text, is_numbered) else place.setdefault(code, len(place))
        for code, text in zip(_codes(cells), cells.texts, strict=True)
    ]
    by_row = np.array([*recoded, -1])[cells.codes]
    # A held-out code that the cohort lacks takes the place after the last, which nobody owns.
    held_out = np.array([place.get(code, len(place)) for code in others if code], dtype=np.intp)
    owner = owners(by_row, roster.people.units, len(place) + 1)
    patient_of = {code: int(owner[at]) for code, at in place.items() if owner[at] >= 0}
    if not patient_of:
        return None
    forms = _forms(cells.texts)
    is_named = name in ("", roster.source) or cohort.identifiers.get(name) in ("name", "repeats")
    unseen = int(
        not is_numbered or not ((is_named and name in roster.columns) or forms >= 10**_TELLING_DIGITS)
    )
    if not is_numbered and all(map(str.isalpha, cells.texts[:20])):
        unseen = _UNSEEN_NAMESAKES
    rate = coincidence_rate(by_row, roster.people.units, owner, held_out, unseen)
    if any(stem for stem, _ in patient_of):
        rate = max(rate, len(patient_of) / forms)
    return Register(name, patient_of, rate)


def _is_filler(text: str, among_numbered: bool) -> bool:
    """Whether this is the 0, 9999999 or "unknown" written where a number was not known."""
    return (among_numbered and not _DIGIT.search(text)) or set(text) in ({"0"}, {"9"}) or text == "1"


def _forms(texts: list[str]) -> float:
    """How many codes could be written like these: any digit for a digit, any letter where letters vary."""
    usual = sorted(texts, key=len)[len(texts) // 2]
    alike = [text for text in texts if len(text) == len(usual)][:200]
    forms = 1.0
    for column in list(zip(*alike, strict=True))[:30]:
        if any(map(str.isdigit, column)):
            forms *= 10
        elif _LETTER.match(column[0]) and len(set(column)) > 1:
            forms *= 26
    return forms


def find_reused(
    registers: list[Register], sheet: Sheet, cohort: TaggedCohort
) -> Iterator[tuple[str, str, Array]]:
    """(the sheet's column, the cohort's, a flag for each patient) wherever real identifiers stand in a sheet.

    They may stand whole or inside a longer text, in any column, the index or the header. The last two are "".
    """
    if not registers:
        return
    names = [name for name in sheet.names if name not in cohort.sheet.position]
    columns = [*sheet.index_cells(), ("", Cells(np.arange(len(names)), names))]
    columns += [(name, sheet.cells(name)) for name in _suspects(registers, sheet)]
    offers = [(name, _offered(cells)) for name, cells in columns if not are_row_numbers(name, cells)]
    numeric = sum(any(not stem for stem, _ in offered) for _, offered in offers)
    for register in registers:
        for name, offered in offers:
            if found := register.patients_among(offered, len(registers) * max(1, numeric)):
                yield name, register.name, np.bincount(found, minlength=cohort.roster.people.count) > 0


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
    return sheet.names_at(np.flatnonzero(suspect))


def _is_in(values: Array, real: Array) -> Array:
    found = (values >= real.min()) & (values <= real.max())
    found[found] = np.isin(values[found], real)
    return found


def _offered(cells: Cells) -> set[Code]:
    runs = (" ".join(run) for text in cells.words if not text.isalnum() for run in word_runs(text))
    inside = {search_code(run) for run in runs if len(run) >= _SHORTEST_INSIDE_TEXT}
    return inside.union(filter(None, _codes(cells)))
