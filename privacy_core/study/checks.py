"""The checks before a run. A wrong set-up gives a confident wrong number."""

from collections.abc import Container, Iterator

import numpy as np

from privacy_core.arrays.grouping import equal_rows
from privacy_core.arrays.moments import column_moments, standardised
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.identifiers import patient_key
from privacy_core.settings import named_columns
from privacy_core.study.columns.matching import MatchedTable
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.columns.roster import Roster
from privacy_core.study.model import Table
from privacy_core.study.remarks import TAG_IGNORE, Guess, Notice
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

FEWEST_PATIENTS = 10
_SMALL_RELEASE_SHARE = 0.5
_COLUMNS_SAMPLED = 200
_WIDE = 50
_BLAND = 0.5
# In nats. A row this improbable, column by column, does not recur by chance even among correlated columns.
TELLING_SURPRISE = 50.0


def refuse_empty(sheet: Sheet) -> None:
    if not sheet.rows or not sheet.names:
        lacking = "rows" if sheet.names else "columns"
        raise InputError(
            f"{sheet.label} has no {lacking}. Give a table with a header and a row for each patient."
        )


def refuse_unfit_cohort(cohort: TaggedCohort) -> None:
    """Refuses a cohort with too little to attack, or one that the settings do not fit."""
    roster, settings = cohort.roster, cohort.sheet.settings
    if not cohort.attacked:
        raise InputError(
            "The cohort has no clinical columns and no genes to attack. Tag some on the Columns page."
        )
    if roster.people.count < FEWEST_PATIENTS:
        told_apart = f", going by {roster.source}" if roster.source else ""
        raise InputError(
            f"The cohort has {counted(roster.people.count, 'patient')}{told_apart}, too few to attack. "
            f"Give at least {FEWEST_PATIENTS}."
        )
    chosen = named_columns(settings)
    for setting, names in chosen.items():
        if unknown := [name for name in names if name not in cohort.sheet.position]:
            raise InputError(
                f"The setting {setting} names {name_list(unknown)}, but the cohort has no such column. "
                f"Its clinical columns are: {name_list(cohort.kinds) or 'none'}."
            )
        if other := [name for name in names if name not in cohort.kinds]:
            raise InputError(
                f"The setting {setting} takes clinical columns only, and names {name_list(other)}. "
                'Tag them "clinical" on the Columns page, or take them out of the setting.'
            )
    if settings.known_columns and cohort.genes:
        raise InputError(
            "The setting known_columns is for tables without genes: here the attacker knows the genes. "
            f"Clear the setting, or take the genes and {TAG_IGNORE}."
        )
    if both := [name for name in chosen["secrets"] if name in settings.known_columns]:
        raise InputError(
            f"The attacker cannot both know and guess {name_list(both)}. Take it out of secrets or of "
            "known_columns."
        )
    if both := [name for name in chosen["sensitive"] if name in chosen["quasi_identifiers"]]:
        raise InputError(
            f"{name_list(both)} cannot be both a quasi-identifier and sensitive. Choose one of the two."
        )


def refuse_incomplete_holdout(holdout: MatchedTable, excused: Container[str]) -> None:
    if absent := [name for name in holdout.columns.absent if name not in excused]:
        raise InputError(
            f"The holdout lacks {len(absent):,} of the cohort's columns: {name_list(absent)}. Add them, "
            f"match them to its own columns, {TAG_IGNORE}, or go on without a holdout."
        )


def refuse_shared_patients(cohort: Roster, holdout: Roster, real: Table, held_out: Table) -> None:
    way_out = "A holdout is only of use if no generator saw it: take them out of the holdout"
    # A patient's number may equal another's sample number, so integers must both name patients.
    texts = {patient_key(word) for cells in cohort.columns.values() for word in cells.words}
    if named := len(holdout.patient_keys & (cohort.patient_keys | texts)):
        raise InputError(
            f"The holdout shares {counted(named, 'patient')} with the cohort, going by their identifiers. "
            f"{way_out}. If they are other people under the same identifiers, give them their own."
        )
    if rows := _rows_in_both(real, cohort.people.units, held_out):
        patients = counted(len(set(holdout.people.units[rows])), "patient")
        raise InputError(
            f"The holdout shares {patients} with the cohort, going by their identical values. {way_out}."
        )


def cohort_warnings(cohort: TaggedCohort, real: Table) -> Iterator[str]:
    yield from cohort.sheet.sentences([*Guess, *Notice])
    yield from roster_warnings(cohort.sheet.label, cohort.roster)
    least, most = (
        np.concatenate([extreme.reduce(block, axis=1) for block in (real.clinical, real.genes)])
        for extreme in (np.fmin, np.fmax)
    )
    for state, flags in (("empty", np.isnan(least)), ("constant", least == most)):
        if flagged := [cohort.attacked[at] for at in np.flatnonzero(flags)]:
            yield (
                f"The cohort has {counted(len(flagged), f'{state} column')}: {name_list(flagged)}. "
                f"Their values tell no patients apart; you can {TAG_IGNORE}."
            )


def roster_warnings(label: str, roster: Roster) -> Iterator[str]:
    people = roster.people
    if people.count < len(people.units):
        yield (
            f"{label} has {counted(len(people.units), 'row')} for {counted(people.count, 'patient')}, going "
            f"by {roster.source or 'its row names'}. The rows of one patient count as one person."
        )


def column_doubts(cohort: TaggedCohort, release: MatchedTable, excused: Container[str]) -> Iterator[str]:
    """Doubts from columns that are absent or blank."""
    label, extra, total = release.sheet.label, release.columns.extra, len(cohort.attacked)
    absent = [name for name in release.columns.absent if name not in excused]
    held = total - len(absent) - len(release.sheet.remarks[Notice.BLANK])
    if absent and extra:
        yield (
            f"{label} lacks {name_list(absent)} but has {name_list(extra)}, which may be the same under "
            "other names. Match them on the Columns page, or take them out of the release."
        )
    elif held < total / 2:
        yield (
            f"{label} has values in only {held:,} of the cohort's {counted(total, 'column')}. If the others "
            f"are not to be shared, {TAG_IGNORE}."
        )


def size_doubts(release: Sheet, patients: int) -> Iterator[str]:
    if release.rows < _SMALL_RELEASE_SHARE * patients:
        yield (
            f"{release.label} is much smaller than the cohort: {counted(release.rows, 'row')} for "
            f"{counted(patients, 'patient')}. A larger release from the same generator may give more away; "
            "assess one of the cohort's size."
        )


def _rows_in_both(cohort: Table, units: Array, other: Table) -> list[int]:
    """The other table's rows that equal one patient's, where that cannot be chance."""
    # Where genes are many they decide alone, since clinical columns get updated.
    pairs = [(cohort.genes, other.genes)]
    is_wide = len(cohort.genes) >= _WIDE
    if not is_wide:
        pairs.append((cohort.clinical, other.clinical))
    ours, theirs = np.split(equal_rows(*map(np.hstack, pairs)).of, [cohort.rows])
    sample = np.concatenate([block[:: len(block) // _COLUMNS_SAMPLED + 1] for block, _ in pairs])
    # An assay that failed and was filled with means gives strangers one row, far blander than a measured one.
    off_centre = np.abs(standardised(sample, np.arange(len(sample)), *column_moments(sample))).mean(axis=0)
    is_filled = is_wide & (off_centre < _BLAND * np.median(off_centre))
    shared = []
    for row, group in enumerate(theirs):
        twins = np.flatnonzero(ours == group)
        if len(set(units[twins])) == 1 and not is_filled[twins[0]]:
            frequencies = (sample == sample[:, twins[:1]]).mean(axis=1)
            if -np.log(frequencies[frequencies > 0]).sum() > TELLING_SURPRISE:
                shared.append(row)
    return shared
