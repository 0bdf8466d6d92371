"""Another table's columns, set against the cohort's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from privacy_core.errors import InputError, name_list
from privacy_core.names.columns import ColumnComparison, match_names
from privacy_core.study.columns.identifiers import Identifiers, find_identifiers
from privacy_core.study.columns.roles import TaggedCohort
from privacy_core.study.columns.roster import Roster, read_roster
from privacy_core.study.remarks import Notice
from privacy_core.study.sheet import Sheet
from privacy_core.tables.frames import selector


@dataclass(frozen=True, eq=False)
class MatchedTable:
    """A holdout or a release."""

    sheet: Sheet
    names: dict[str, str]  # the cohort's -> the table's
    identifiers: Identifiers  # under the table's names
    columns: ColumnComparison

    @cached_property
    def roster(self) -> Roster:
        return read_roster(self.sheet, self.identifiers)

    def like(self, cohort: TaggedCohort) -> TaggedCohort:
        """The table under the cohort's names and roles, with gaps for what it lacks and its own identifiers last."""
        ours = {theirs: name for name, theirs in self.names.items()}
        own = [name for name in self.identifiers if name not in ours and name not in cohort.sheet.position]
        ours |= dict(zip(own, own, strict=True))
        frame = self.sheet.frame.iloc[:, selector(np.sort(self.sheet.positions(list(ours))))]
        frame = frame.set_axis([ours[name] for name in self.sheet.names if name in ours], axis=1)
        return replace(
            cohort,
            sheet=Sheet(
                frame.reindex(columns=[*cohort.sheet.names, *own]), self.sheet.label, self.sheet.settings
            ),
            roles=np.append(cohort.roles, ["identifier"] * len(own)),
            identifiers={ours[name]: sign for name, sign in self.identifiers.items() if name in ours},
        )


def match_columns(cohort: TaggedCohort, other: Sheet) -> MatchedTable:
    """Pairs another table's columns with the cohort's. Raises InputError if `column_matches` cannot hold."""
    decided = other.settings.column_matches
    targets = [ours for theirs, ours in decided.items() if ours is not None and theirs in other.position]
    if unknown := [name for name in targets if name not in cohort.sheet.position]:
        raise InputError(
            f"The setting column_matches names {name_list(unknown)}, but the cohort has no such column. "
            "Correct it."
        )
    if twice := sorted({name for name in targets if targets.count(name) > 1}):
        raise InputError(
            f"The setting column_matches reads several columns of {other.label} as {name_list(twice)}. Keep "
            "one."
        )
    names = match_names(cohort.sheet.names, other.names, decided)
    taken = set(names.values())
    identifiers = {names[name]: sign for name, sign in cohort.identifiers.items() if name in names}
    if len(taken) < len(other.names):
        identifiers |= {name: sign for name, sign in find_identifiers(other).items() if name not in taken}
    taken.update(identifiers, (name for name, role in other.settings.roles.items() if role == "ignore"))
    columns = ColumnComparison(
        {names[name]: name for name in cohort.attacked if names.get(name, name) != name},
        tuple(name for name in cohort.attacked if name not in names),
        tuple(name for name in other.names if name not in taken),
    )
    other.remarks[Notice.RENAMED] += (f"{theirs} as {ours}" for theirs, ours in columns.loose.items())
    other.remarks[Notice.ABSENT] += columns.absent
    other.remarks[Notice.EXTRA] += columns.extra
    return MatchedTable(other, names, identifiers, columns)
