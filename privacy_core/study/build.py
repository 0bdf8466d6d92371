"""DataFrames in, a checked and encoded Study out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.columns import ColumnComparison
from privacy_core.names.identifiers import masked, telling_codes
from privacy_core.settings import Settings
from privacy_core.study import checks
from privacy_core.study.columns.identifiers import Roster, read_roster
from privacy_core.study.columns.matching import Matched, match_columns
from privacy_core.study.columns.roles import Roles, assign_roles, disclosure_columns
from privacy_core.study.encoding.encoder import Encoded, Encoder
from privacy_core.study.encoding.rounding import Rounder
from privacy_core.study.model import Finds, Refusal, Release, Study, Table, TrialReleases
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

COHORT, HOLDOUT = "The cohort", "The holdout"


class Searcher(Protocol):
    """Searches all that a release's file holds for the cohort's patients, as `attacks.file_search` does."""

    identifying: set[str]  # the cohort's columns whose values name patients, whatever their role

    def search(self, sheet: Sheet, matched: Matched) -> Finds: ...


MakeSearcher = Callable[[Sheet, Roles, Roster, tuple[Sheet, Matched] | None, Settings], Searcher]


def build_study(
    real: pd.DataFrame,
    releases: Iterable[tuple[str, str, pd.DataFrame | InputError]],
    *,
    holdout: pd.DataFrame | None = None,
    clinical: Sequence[str] | None = None,
    settings: Settings,
    trials: Iterable[tuple[str, int, str, pd.DataFrame]] = (),
    searcher: MakeSearcher | None = None,
) -> Study:
    """Check and encode a cohort, its holdout and its releases, or raise InputError.

    Each release is (generator, label, frame), and a repeated generator is a replicate. Releases are taken one
    at a time, and no frame is changed or kept. With `clinical`, the other numeric columns are genes; without
    it, roles are suggested. `settings.roles` overrules both.

    A release that cannot be used, or comes as the error met in reading it, is set aside in `Study.refused`,
    unless that leaves none. A trial's release is (generator, part, label, frame). Without a `searcher`, no
    release can be cleared.
    """
    listed = [clinical] if isinstance(clinical, str) else clinical
    builder = _Builder(
        real, holdout, None if listed is None else [str(name) for name in listed], settings, searcher
    )
    encoded, refused, replicates = [], [], Counter[str]()
    for name, label, frame in releases:
        generator = builder.public_name(name)
        try:
            if isinstance(frame, InputError):
                raise frame
            encoded.append(builder.release(generator, replicates[generator], label, frame))
            replicates[generator] += 1
        except InputError as error:
            refused.append(Refusal(generator, label, str(error)))
        del frame  # before the next one is read
    if not encoded:
        raise InputError(
            refused[0].message
            if refused
            else "There is no release to assess. Add at least one synthetic table."
        )
    checks.refuse_unknown_budgets([*replicates, *(refusal.generator for refusal in refused)], settings)
    tried: dict[str, TrialReleases] = {}
    for name, part, label, frame in trials:
        known = tried.get(generator := builder.public_name(name), TrialReleases())
        try:
            release = builder.release(generator, part, label, frame, is_trial=True)
            tried[generator] = replace(known, releases=(*known.releases, release))
        except InputError as error:
            tried[generator] = replace(known, faults=(*known.faults, str(error)))
        del frame
    return replace(builder.study(tuple(encoded), tuple(refused)), trials=tried)


def study_without_releases(real: pd.DataFrame, holdout: pd.DataFrame, settings: Settings) -> Study:
    """A cohort and its holdout alone, for reviewing the holdout. Raises InputError as `build_study` does."""
    return _Builder(real, holdout, None, settings, None).study((), ())


class _Builder:
    """Reads the cohort and its holdout once, then each release against them, and gathers the warnings."""

    def __init__(
        self,
        real: pd.DataFrame,
        holdout: pd.DataFrame | None,
        clinical: list[str] | None,
        settings: Settings,
        searcher: MakeSearcher | None,
    ) -> None:
        self._settings = settings
        self._warnings: list[str] = []
        self._sheet = sheet = Sheet(real, COHORT, settings)
        checks.refuse_empty(sheet)
        self._roles = roles = assign_roles(sheet, settings, clinical)
        self._roster = read_roster(sheet, roles.identifiers, settings)
        checks.refuse_unfit_cohort(roles, self._roster)
        checks.refuse_unfit_settings(sheet, roles, settings)
        self._encoder = Encoder(sheet, roles, settings)
        cohort = self._encoder.encode(sheet, dict(zip(sheet.names, sheet.names, strict=True)))
        self._empty = set(cohort.empty)
        self._width = len(roles.kinds) + len(roles.genes)
        if len(self._empty) == self._width:
            raise InputError(
                "The cohort has no values in its clinical columns or genes. Check the file and the roles."
            )
        self._warnings += [
            *checks.sheet_warnings(sheet),
            *cohort.warnings,
            *checks.roster_warnings(COHORT, self._roster),
        ]
        listed = set(clinical or ()).difference(settings.roles)
        if left_out := [name for name in roles.identifiers.every if name in listed]:
            self._warnings.append(
                f"The cohort's {name_list(left_out)} is listed as clinical but looks like an identifier, "
                'and is left out of the attacks. To keep it, give it the role "clinical" in the settings.'
            )

        self._holdout_roster: Roster | None = None
        held, held_out = None, None
        if holdout is not None:
            held_out = self._match(holdout, HOLDOUT)
            held = self._read_holdout(*held_out)
        numbers = [at for at, kind in enumerate(roles.kinds.values()) if kind == "number"]
        self._rounder = Rounder(cohort, held, numbers, roles.layers)
        self._warnings += checks.cohort_warnings(sheet, roles, self._rounder.real, settings)
        if held and self._holdout_roster:
            compared = self._rounder.compare(held)
            checks.refuse_shared_patients(self._roster, self._holdout_roster, compared)
            self._warnings += checks.scale_doubts(HOLDOUT, roles, compared)
            self._warnings += checks.shuffle_warnings(HOLDOUT, roles, compared)
        self._search = searcher(sheet, roles, self._roster, held_out, settings) if searcher else None
        rosters = filter(None, (self._roster, self._holdout_roster))
        self._private = telling_codes(
            text for each in rosters for cells in each.columns.values() for text in cells.texts
        )
        self._aliases: dict[str, str] = {}

    def public_name(self, generator: str) -> str:
        """The generator's name, or another where it holds an identifier, as one taken from a file's name may."""
        if masked(generator, self._private) == generator:
            return generator
        if generator in self._settings.budgets:
            raise InputError(
                "The name of a generator with a declared budget holds a patient's identifier, and would stand "
                "in the report. Give it another name."
            )
        return self._aliases.setdefault(generator, f"Unnamed generator {len(self._aliases) + 1}")

    def _match(self, frame: pd.DataFrame, label: str) -> tuple[Sheet, Matched]:
        sheet = Sheet(frame, label, self._settings, self._sheet)
        checks.refuse_empty(sheet)
        return sheet, match_columns(self._sheet, self._roles, sheet, self._settings)

    def _encode(
        self, sheet: Sheet, matched: Matched, *, is_release: bool = False, is_panel: bool = False
    ) -> tuple[Encoded, list[str], list[str]]:
        """The table encoded, its columns that are blank but not in the cohort, and its warnings."""
        # What fills a column that is empty in the cohort is no patient's, and would only hide a copy.
        names = {ours: theirs for ours, theirs in matched.names.items() if ours not in self._empty}
        encoded = self._encoder.encode(sheet, names, is_release=is_release)
        blank = encoded.empty
        if len({*blank, *matched.columns.absent, *self._empty}) == self._width:
            raise InputError(f"{sheet.label} has no readable values in the cohort's columns. Check the file.")
        warnings = [
            *checks.sheet_warnings(sheet),
            *checks.matching_warnings(sheet.label, matched.columns, is_panel),
            *encoded.warnings,
        ]
        if blank:
            warnings.append(f"{sheet.label} has {counted(len(blank), 'empty column')}: {name_list(blank)}.")
        return encoded, blank, warnings

    def _read_holdout(self, sheet: Sheet, matched: Matched) -> Encoded:
        checks.refuse_incomplete_holdout(self._lacking(matched.columns, self._empty))
        self._holdout_roster = roster = read_roster(sheet, matched.identifiers, self._settings)
        encoded, _, warnings = self._encode(sheet, matched)
        self._warnings += [
            *warnings,
            *checks.roster_warnings(HOLDOUT, roster),
            *checks.holdout_warnings(encoded),
        ]
        return encoded

    @staticmethod
    def _lacking(columns: ColumnComparison, excused: set[str]) -> ColumnComparison:
        return replace(columns, absent=tuple(name for name in columns.absent if name not in excused))

    def release(
        self, generator: str, replicate: int, label: str, frame: pd.DataFrame, *, is_trial: bool = False
    ) -> Release:
        """One release, encoded and searched. Raises InputError, and leaves no warning, if it cannot be used."""
        sheet, matched = self._match(frame, label)
        checks.refuse_unrelated_release(label, matched.columns, self._width)
        # Differential privacy releases a chosen few of the columns, with much noise.
        is_private = generator in self._settings.budgets and not is_trial
        is_panel = is_private and not matched.columns.extra
        encoded, blank, warnings = self._encode(sheet, matched, is_release=True, is_panel=is_panel)
        compared = self._rounder.compare(encoded, is_private)
        table, source_rows = _distinct_rows(compared.table)
        checks.refuse_tiny_release(label, table)

        # Invented identifiers are unlike the real ones, and should be.
        invented = self._search.identifying if self._search else set()
        excused = self._empty | invented | set(matched.columns.absent if is_panel else ())
        doubts: tuple[str, ...] = (
            *checks.scale_doubts(label, self._roles, compared, invented),
            *checks.column_doubts(label, self._lacking(matched.columns, excused), blank, self._width),
            *checks.value_doubts(label, encoded, invented),
        )
        release = Release(generator, replicate, label, table, source_rows, compared.real, None, doubts)
        if is_trial:  # it never goes out, and so is not searched
            return release

        finds = self._search.search(sheet, matched) if self._search else Finds()
        doubts = (*finds.doubts, *doubts, *checks.size_doubts(label, sheet.rows, self._roster.people.count))
        self._warnings += [
            *warnings,
            *checks.label_warnings(label, [name for name in encoded.unknown_labels if name not in invented]),
            *checks.shuffle_warnings(label, self._roles, compared),
            *doubts,
            *checks.reuse_warnings(label, finds.reused),
        ]
        if not self._search:
            doubts += (f"{label} was not searched for real identifiers and records.",)
        unattacked = tuple(name for name in self._roles.left_out if name in matched.names)
        return replace(
            release,
            holdout=compared.holdout,
            doubts=doubts,
            reused=tuple(finds.reused),
            unattacked=unattacked,
        )

    def study(self, releases: tuple[Release, ...], refused: tuple[Refusal, ...]) -> Study:
        return Study(
            self._encoder.columns,
            tuple(self._roles.genes),
            self._roles.layers,
            self._rounder.real,
            self._roster.people,
            self._rounder.holdout,
            self._holdout_roster.people if self._holdout_roster else None,
            releases,
            *disclosure_columns(self._sheet, self._roles, self._settings),
            tuple(dict.fromkeys(self._warnings)),
            refused,
            self._private,
            self._aliases,
        )


def _distinct_rows(table: Table) -> tuple[Table, Array]:
    """The table without repeats, and where each of its rows went."""
    groups = equal_rows(table.genes, table.clinical)
    if len(groups) < table.rows:
        table = Table(table.clinical.take(groups.firsts, axis=1), table.genes.take(groups.firsts, axis=1))
    return table, groups.of
