"""Another table's columns, set against the cohort's."""

from dataclasses import dataclass

from privacy_core.errors import InputError, name_list
from privacy_core.names.columns import ColumnComparison, match_names
from privacy_core.settings import Settings
from privacy_core.study.columns.identifiers import Identifiers, find_identifiers
from privacy_core.study.columns.roles import Roles
from privacy_core.study.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Matched:
    names: dict[str, str]  # the cohort's -> the table's
    identifiers: Identifiers  # under the table's names
    columns: ColumnComparison


def match_columns(cohort: Sheet, roles: Roles, other: Sheet, settings: Settings) -> Matched:
    """Pairs another table's columns with the cohort's. Raises InputError if `column_matches` cannot hold."""
    decided = settings.column_matches
    targets = [ours for theirs, ours in decided.items() if ours is not None and theirs in other.position]
    if unknown := [name for name in targets if name not in cohort.position]:
        raise InputError(
            f"The setting column_matches names {name_list(unknown)}, but the cohort has no such column. "
            "Correct it."
        )
    if twice := sorted({name for name in targets if targets.count(name) > 1}):
        raise InputError(
            f"The setting column_matches reads several columns of {other.label} as {name_list(twice)}. Keep "
            "one."
        )
    names = match_names(cohort.names, other.names, decided)
    taken = set(names.values())
    ours = roles.identifiers
    own = find_identifiers(other) if len(taken) < len(other.names) else Identifiers([], [], [])

    def theirs(matched: list[str], unmatched: list[str]) -> list[str]:
        return [
            *(names[name] for name in matched if name in names),
            *(name for name in unmatched if name not in taken),
        ]

    identifiers = Identifiers(
        theirs(ours.named, own.named),
        theirs(ours.by_values, own.by_values),
        theirs(ours.of_patients, own.of_patients),
    )
    taken.update(own.every, (name for name, role in settings.roles.items() if role == "ignore"))
    used = [*roles.kinds, *roles.genes]
    return Matched(
        names,
        identifiers,
        ColumnComparison(
            {names[name]: name for name in used if names.get(name, name) != name},
            tuple(name for name in used if name not in names),
            tuple(name for name in other.names if name not in taken),
        ),
    )
