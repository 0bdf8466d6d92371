"""The checks before a run. A wrong set-up gives a confident wrong number."""

from collections.abc import Container, Iterable, Iterator

import numpy as np

from privacy_core.arrays.grouping import equal_rows
from privacy_core.arrays.moments import column_moments, standardised
from privacy_core.errors import InputError, counted, name_list
from privacy_core.names.columns import ColumnComparison
from privacy_core.settings import Settings, named_columns
from privacy_core.study.columns.identifiers import Roster, count_patients_in_both
from privacy_core.study.columns.roles import Roles
from privacy_core.study.encoding.encoder import Encoded
from privacy_core.study.encoding.rounding import RoundedTables
from privacy_core.study.model import Reuse, Table
from privacy_core.study.sheet import Sheet
from privacy_core.values import Array

FEWEST_PATIENTS = 10
FEWEST_RELEASE_ROWS = 2
SMALL_RELEASE_SHARE = 0.5
# Other real patients bring a few rare labels of their own.
_NEW_LABELS_IN_A_HOLDOUT = 0.15

_TAG_IGNORE = 'tag them "ignore" on the Columns page'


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


def refuse_unfit_cohort(roles: Roles, roster: Roster) -> None:
    if not roles.kinds and not roles.genes:
        raise InputError(
            "The cohort has no clinical columns and no genes to attack. Tag some on the Columns page."
        )
    if roster.people.count < FEWEST_PATIENTS:
        told_apart = f", going by {roster.source}" if roster.source else ""
        raise InputError(
            f"The cohort has {counted(roster.people.count, 'patient')}{told_apart}, too few to attack. "
            f"Give at least {FEWEST_PATIENTS}."
        )


def refuse_unfit_settings(sheet: Sheet, roles: Roles, settings: Settings) -> None:
    chosen = named_columns(settings)
    for setting, names in chosen.items():
        if unknown := [name for name in names if name not in sheet.position]:
            raise InputError(
                f"The setting {setting} names {name_list(unknown)}, but the cohort has no such column. "
                f"Its clinical columns are: {name_list(roles.kinds) or 'none'}."
            )
        if other := [name for name in names if name not in roles.kinds]:
            raise InputError(
                f"The setting {setting} takes clinical columns only, and names {name_list(other)}. "
                'Tag them "clinical" on the Columns page, or take them out of the setting.'
            )
    if settings.known_columns and roles.genes:
        raise InputError(
            "The setting known_columns is for tables without genes: here the attacker knows the genes. "
            f"Clear the setting, or take the genes and {_TAG_IGNORE}."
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


def refuse_unknown_budgets(generators: list[str], settings: Settings) -> None:
    if unknown := [name for name in settings.budgets if name not in generators]:
        raise InputError(
            f"The setting budgets names {name_list(unknown)}, but there is no such generator. "
            f"The generators are: {name_list(generators)}."
        )


def refuse_incomplete_holdout(columns: ColumnComparison) -> None:
    if columns.absent:
        raise InputError(
            f"The holdout lacks {len(columns.absent):,} of the cohort's columns: "
            f"{name_list(columns.absent)}. Add them, match them to its own columns, {_TAG_IGNORE}, or go on "
            "without a holdout."
        )


def refuse_unrelated_release(label: str, columns: ColumnComparison, total: int) -> None:
    if len(columns.absent) == total:
        raise InputError(
            f"{label} has none of the cohort's columns ({name_list(columns.absent)}). Check that it was made "
            "from this cohort and has patients in rows, or match its columns on the Columns page."
        )


def refuse_tiny_release(label: str, distinct: Table) -> None:
    if distinct.rows < FEWEST_RELEASE_ROWS:
        raise InputError(
            f"{label} has {counted(distinct.rows, 'distinct row')}, too few to attack. Give at least "
            f"{FEWEST_RELEASE_ROWS}."
        )


def refuse_shared_patients(cohort: Roster, holdout: Roster, compared: RoundedTables) -> None:
    way_out = "A holdout is only of use if no generator saw it: take them out of the holdout"
    if named := count_patients_in_both(cohort, holdout):
        raise InputError(
            f"The holdout shares {counted(named, 'patient')} with the cohort, going by their identifiers. "
            f"{way_out}. If they are other people under the same identifiers, give them their own."
        )
    if rows := _rows_in_both(compared.real, cohort.people.units, compared.table):
        patients = counted(len(set(holdout.people.units[rows])), "patient")
        raise InputError(
            f"The holdout shares {patients} with the cohort, going by their identical values. {way_out}."
        )


def cohort_warnings(sheet: Sheet, roles: Roles, real: Table, settings: Settings) -> Iterator[str]:
    yield from roles.guesses
    if roles.unlisted_text:
        yield (
            f"The cohort has text columns that are not listed as clinical: {name_list(roles.unlisted_text)}. "
            "They are left out; list them to have them attacked."
        )
    if unknown := [name for name in settings.roles | settings.kinds if name not in sheet.position]:
        yield f"The settings give a role or kind to {name_list(unknown)}, but the cohort has no such column."
    names = [*roles.kinds, *roles.genes]
    least, most = (
        np.concatenate([extreme.reduce(block, axis=1) for block in (real.clinical, real.genes)])
        for extreme in (np.fmin, np.fmax)
    )
    for state, flags in (("empty", np.isnan(least)), ("constant", least == most)):
        if flagged := [names[at] for at in np.flatnonzero(flags)]:
            yield (
                f"The cohort has {counted(len(flagged), f'{state} column')}: {name_list(flagged)}. "
                f"Their values tell no patients apart; you can {_TAG_IGNORE}."
            )


def sheet_warnings(sheet: Sheet) -> Iterator[str]:
    if sheet.repeated:
        yield (
            f"{sheet.label} repeats the column names {name_list(sheet.repeated)}. "
            "The repeats are numbered (.1, .2) and matched in their order."
        )


def roster_warnings(label: str, roster: Roster) -> Iterator[str]:
    people = roster.people
    if people.count < len(people.units):
        yield (
            f"{label} has {counted(len(people.units), 'row')} for {counted(people.count, 'patient')}, going "
            f"by {roster.source or 'its row names'}. The rows of one patient count as one person."
        )


def holdout_warnings(encoded: Encoded) -> Iterator[str]:
    foreign = [name for name, share in encoded.unknown_labels.items() if share > _NEW_LABELS_IN_A_HOLDOUT]
    yield from label_warnings("The holdout", foreign)


def matching_warnings(label: str, columns: ColumnComparison, is_panel: bool = False) -> Iterator[str]:
    """Warnings of renamed, absent and extra columns. A panel was meant to hold only some of the cohort's."""
    if columns.loose:
        pairs = name_list(f"{theirs} as {ours}" for theirs, ours in columns.loose.items())
        yield f"{label} names {counted(len(columns.loose), 'column')} unlike the cohort. Read: {pairs}."
    if columns.absent and not is_panel:
        yield (
            f"{label} lacks {len(columns.absent):,} of the cohort's columns: {name_list(columns.absent)}. "
            f"It is assessed on the others. Add them, or {_TAG_IGNORE}."
        )
    if columns.extra:
        yield (
            f"{label} has {counted(len(columns.extra), 'column')} that the cohort lacks: "
            f"{name_list(columns.extra)}. They are searched for real patients, but not attacked."
        )


def reuse_warnings(label: str, reused: Iterable[Reuse]) -> Iterator[str]:
    for reuse in reused:
        yield (
            f"{label} holds the real {reuse.kind} of {counted(int(reuse.patients.sum()), 'patient')}, in "
            f"{reuse.where}. That is a leak: take them out."
        )


def scale_doubts(
    label: str, roles: Roles, compared: RoundedTables, excused: Container[str] = ()
) -> Iterator[str]:
    way_out = "Give both tables on one scale."
    for layer in compared.layers_off_scale:
        what = "its genes" if len(roles.layers) == 1 else f"the layer “{layer}”"
        yield f"{label} has {what} on another scale than the cohort, as log values are to TPM. {way_out}"
    names = list(roles.kinds)
    if off := name_list(names[at] for at in compared.columns_off_scale if names[at] not in excused):
        yield f"{label} has {off} on another scale than the cohort, as days are to years. {way_out}"


def shuffle_warnings(label: str, roles: Roles, compared: RoundedTables) -> Iterator[str]:
    for layer in compared.layers_shuffled:
        among = "" if len(roles.layers) == 1 else f" in the layer “{layer}”"
        yield (
            f"{label} has the cohort's levels under other genes{among}: its gene names look shuffled. Check "
            "that each column is under its own name."
        )


def column_doubts(label: str, columns: ColumnComparison, blank: list[str], total: int) -> Iterator[str]:
    """Doubts from missing columns. `blank` ones have values in the cohort and none in the release."""
    if columns.absent and columns.extra:
        yield (
            f"{label} lacks {name_list(columns.absent)} but has {name_list(columns.extra)}, which may be "
            "the same under other names. Match them on the Columns page, or take them out of the release."
        )
    elif len(columns.absent) + len(blank) > total / 2:
        yield (
            f"{label} has values in only {total - len(columns.absent) - len(blank):,} of the cohort's "
            f"{counted(total, 'column')}. If the others are not to be shared, {_TAG_IGNORE}."
        )


def label_warnings(label: str, names: list[str]) -> Iterator[str]:
    if names:
        yield (
            f"{label} has labels that the cohort lacks in {name_list(names)}. They match no patient: if "
            "they are other spellings of the cohort's labels, correct them."
        )


def value_doubts(label: str, encoded: Encoded, excused: Container[str]) -> Iterator[str]:
    if unreadable := [name for name in encoded.unreadable if name not in excused]:
        yield (
            f"{label} has only text in {name_list(unreadable)}, where the cohort has numbers or "
            "dates, so attacks cannot use it. Write both tables alike."
        )
    shares = encoded.unknown_labels
    if mostly_unknown := [name for name in shares if shares[name] > 0.5 and name not in excused]:
        yield (
            f"{label} has mostly labels that the cohort lacks in {name_list(mostly_unknown)}, so attacks "
            "cannot use them. Code both tables alike."
        )
    if unmatched := [
        name for name in encoded.unmatched if name not in excused and name not in mostly_unknown
    ]:
        yield (
            f"{label} seems to code {name_list(unmatched)} otherwise than the cohort, and which label each "
            "code stands for is not sure, so attacks may miss copies. Code both tables alike."
        )


def size_doubts(label: str, rows: int, patients: int) -> Iterator[str]:
    if rows < SMALL_RELEASE_SHARE * patients:
        yield (
            f"{label} is much smaller than the cohort: {counted(rows, 'row')} for "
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
