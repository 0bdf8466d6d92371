"""DataFrames in, a checked and encoded Study out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import pandas as pd

from privacy_core.arrays.grouping import equal_rows
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.identifiers import masked, telling_codes
from privacy_core.settings import Settings
from privacy_core.study import checks
from privacy_core.study.columns.matching import MatchedTable, match_columns
from privacy_core.study.columns.roles import TaggedCohort, assign_roles
from privacy_core.study.encoding.encoder import Encoder
from privacy_core.study.encoding.rounding import Rounder
from privacy_core.study.model import Finds, Refusal, Release, Study, Table, TrialReleases
from privacy_core.study.remarks import Doubt, Notice
from privacy_core.study.sheet import Sheet

COHORT, HOLDOUT = "The cohort", "The holdout"


class Searcher(Protocol):
    """Searches all that a release's file holds for the cohort's patients, as `attacks.file_search` does."""

    identifying: set[str]  # the cohort's columns whose values name patients, whatever their role

    def search(self, release: MatchedTable) -> Finds: ...


MakeSearcher = Callable[[TaggedCohort, MatchedTable | None], Searcher]  # from the cohort and its holdout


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
    if clinical is not None:
        clinical = [clinical] if isinstance(clinical, str) else [str(name) for name in clinical]
    builder = _Builder(real, holdout, settings, clinical, searcher)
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
        no_release = "There is no release to assess. Add at least one synthetic table."
        raise InputError(refused[0].message if refused else no_release)
    generators = list(dict.fromkeys([*replicates, *(refusal.generator for refusal in refused)]))
    if unknown := [name for name in settings.budgets if name not in generators]:
        raise InputError(
            f"The setting budgets names {name_list(unknown)}, but there is no such generator. "
            f"The generators are: {name_list(generators)}."
        )
    tried: dict[str, TrialReleases] = {}
    for name, part, label, frame in trials:
        known = tried.get(generator := builder.public_name(name), TrialReleases())
        try:
            release = builder.release(generator, part, label, frame, is_trial=True)
            tried[generator] = replace(known, releases=(*known.releases, release))
        except InputError as error:
            tried[generator] = replace(known, faults=(*known.faults, str(error)))
        del frame
    return replace(builder.study(), releases=tuple(encoded), refused=tuple(refused), trials=tried)


def study_without_releases(real: pd.DataFrame, holdout: pd.DataFrame, settings: Settings) -> Study:
    """A cohort and its holdout alone, for reviewing the holdout. Raises InputError as `build_study` does."""
    return _Builder(real, holdout, settings).study()


class _Builder:
    """Reads the cohort and its holdout once, then each release against them, and gathers the warnings."""

    def __init__(
        self,
        real: pd.DataFrame,
        holdout: pd.DataFrame | None,
        settings: Settings,
        clinical: Sequence[str] | None = None,
        searcher: MakeSearcher | None = None,
    ) -> None:
        self._settings = settings
        sheet = Sheet(real, COHORT, settings)
        checks.refuse_empty(sheet)
        self._cohort = cohort = assign_roles(sheet, clinical)
        checks.refuse_unfit_cohort(cohort)
        self._encoder = Encoder(cohort)
        self._holdout = matched = None if holdout is None else self._match(holdout, HOLDOUT)
        if matched:
            checks.refuse_incomplete_holdout(matched, self._encoder.empty)
        held = self._encoder.encode(matched, is_release=False) if matched else None
        self._rounder = Rounder(cohort, self._encoder.real, held)
        self._warnings = list(checks.cohort_warnings(cohort, self._rounder.real))
        identifiers = list(cohort.roster.columns.values())
        if matched and held:
            table, alike, _ = self._rounder.compare(held, matched.sheet)
            checks.refuse_shared_patients(cohort.roster, matched.roster, alike, table)
            self._warnings += matched.sheet.sentences(
                [*Notice, Doubt.LAYER_SCALE, Doubt.NUMBER_SCALE, Doubt.DATE_SCALE]
            )
            self._warnings += checks.roster_warnings(HOLDOUT, matched.roster)
            identifiers += matched.roster.columns.values()
        self._search = searcher(cohort, matched) if searcher else None
        self._private = telling_codes(text for cells in identifiers for text in cells.texts)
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

    def _match(self, frame: pd.DataFrame, label: str) -> MatchedTable:
        sheet = Sheet(frame, label, self._settings, self._cohort.sheet)
        checks.refuse_empty(sheet)
        return match_columns(self._cohort, sheet)

    def release(
        self, generator: str, replicate: int, label: str, frame: pd.DataFrame, *, is_trial: bool = False
    ) -> Release:
        """One release, encoded and searched. Raises InputError, and leaves no warning, if it cannot be used."""
        cohort, matched = self._cohort, self._match(frame, label)
        sheet, columns = matched.sheet, matched.columns
        if len(columns.absent) == len(cohort.attacked):
            raise InputError(
                f"{label} has none of the cohort's columns ({name_list(columns.absent)}). Check that it was "
                "made from this cohort and has patients in rows, or match its columns on the Columns page."
            )
        # Differential privacy releases a chosen few of the columns, with much noise.
        is_private = generator in self._settings.budgets and not is_trial
        encoded = self._encoder.encode(matched, is_release=True)
        table, real, holdout = self._rounder.compare(encoded, sheet, is_noisy=is_private)
        distinct = equal_rows(table.genes, table.clinical)
        if len(distinct) == 1:
            raise InputError(f"{label} has 1 distinct row, too few to attack. Give at least 2.")
        if len(distinct) < table.rows:
            table = Table(*(block.take(distinct.firsts, axis=1) for block in (table.clinical, table.genes)))

        # Invented identifiers are unlike the real ones, and should be.
        excused = self._encoder.empty.union(self._search.identifying if self._search else ())
        excused.update(columns.absent if is_private and not columns.extra else ())
        doubts = [*checks.column_doubts(cohort, matched, excused), *sheet.sentences(Doubt, excused)]
        release = Release(generator, replicate, label, table, distinct.of, real, None, tuple(doubts))
        if is_trial:  # it never goes out, and so is not searched
            return release

        finds = self._search.search(matched) if self._search else Finds()
        doubts = [*finds.doubts, *doubts, *checks.size_doubts(sheet, cohort.roster.people.count)]
        self._warnings += [*sheet.sentences(Notice, excused), *doubts]
        self._warnings += (
            f"{label} holds the real {reuse.kind} of {counted(int(reuse.patients.sum()), 'patient')}, in "
            f"{reuse.where}. That is a leak: take them out."
            for reuse in finds.reused
        )
        if not self._search:
            doubts.append(f"{label} was not searched for real identifiers and records.")
        unattacked = tuple(name for name in cohort.left_out if name in matched.names)
        return replace(
            release, holdout=holdout, doubts=tuple(doubts), reused=tuple(finds.reused), unattacked=unattacked
        )

    def study(self) -> Study:
        """Without its releases."""
        return Study(
            self._encoder.columns,
            tuple(self._cohort.genes),
            self._cohort.layers,
            self._rounder.real,
            self._cohort.roster.people,
            self._rounder.holdout,
            self._holdout.roster.people if self._holdout else None,
            (),
            *self._cohort.disclosure_columns(self._settings),
            warnings=tuple(dict.fromkeys(self._warnings)),
            private_codes=self._private,
            aliases=self._aliases,
        )
