"""What can be said of some of a table's columns, in the order in which it is said.

Whoever notices a thing adds the columns to `Sheet.remarks`. No remark quotes a cell.
"""

from enum import Enum

from privacy_core.errors import counted, name_list

TAG_IGNORE = 'tag them "ignore" on the Columns page'


class Remark(Enum):
    def about(self, table: str, names: list[str]) -> str:
        count = len(names)
        fields = {"names": name_list(names), "count": f"{count:,}", "columns": counted(count, "column")}
        return str(self.value).format(table=table, ignore=TAG_IGNORE, **fields)


class Guess(Remark):
    """A suggestion that rests on weak signs."""

    IDENTIFIERS = (
        "The role of {names} is a guess: whole numbers that differ for every patient were taken for "
        'identifiers, and are not attacked. If they are measurements, tag them "clinical" on the Columns page.'
    )
    GENES = (
        "The roles are a guess: {columns} ({names}) were taken for genes, though not named as genes usually "
        'are. If they are not, tag them "clinical" on the Columns page, or list the clinical columns.'
    )
    MEASUREMENTS = (
        "The roles are a guess: {columns} of measurements ({names}) were taken for clinical columns. If they "
        'are genes, tag them "transcriptomic" on the Columns page, or list the clinical columns.'
    )
    LAYERS = (
        "The layers are a guess from the columns' names and values: {names}. If that is wrong, tag them on "
        "the Columns page (the setting layers)."
    )


class Notice(Remark):
    """A warning that bars no clearance."""

    REPEATED = (
        "{table} repeats the column names {names}. The repeats are numbered (.1, .2) and matched in their "
        "order."
    )
    RENAMED = "{table} names {columns} unlike the cohort. Read: {names}."
    ABSENT = (
        "{table} lacks {count} of the cohort's columns: {names}. It is assessed on the others. Add them, or "
        "{ignore}."
    )
    EXTRA = (
        "{table} has {columns} that the cohort lacks: {names}. They are searched for real patients, but not "
        "attacked."
    )
    WORDS = (
        "{table} has words among the numbers of {names}. They are read as missing. If they mean that, add "
        "them to the missing markers on the Columns page; if not, correct them or make the column a category."
    )
    WORDS_AMONG_CODES = (
        "{table} has words among the numeric codes of {names}. They are read as labels. If they mean that a "
        "value is missing, add them to the missing markers on the Columns page."
    )
    NOT_DATES = (
        "{table} has values that are not dates in {names}. They are read as missing. Write them as "
        "2024-12-31."
    )
    INFINITE = "{table} has infinite values in {names}. They are read as missing."
    FRACTIONS = (
        "{table} has fractions in the coded categories {names}. Each is read as the cohort's nearest code."
    )
    RENUMBERED = (
        "{table} codes {names} otherwise than the cohort. Its codes were matched to the cohort's labels, by "
        "their order and by how common each is."
    )
    NONE = '{table} has gaps where the cohort has the label "None", in {names}. They are read as that label.'
    BLANK = "{table} has no values in {columns}: {names}."
    NEW_LABELS = (
        "{table} has labels that the cohort lacks in {names}. They match no patient: if they are other "
        "spellings of the cohort's labels, correct them."
    )
    SHUFFLED = (
        "{table} has the cohort's levels under other names in {names}: its gene names look shuffled. Check "
        "that each column is under its own name."
    )
    LISTED_IDENTIFIER = (
        "The cohort's {names} is listed as clinical but looks like an identifier, and is left out of the "
        'attacks. To keep it, give it the role "clinical" in the settings.'
    )
    UNLISTED_TEXT = (
        "The cohort has text columns that are not listed as clinical: {names}. They are left out; list them "
        "to have them attacked."
    )
    UNKNOWN = "The settings give a role or kind to {names}, but the cohort has no such column."


class Doubt(Remark):
    """Why attacks may miss a copy. It bars a release's clearance."""

    LAYER_SCALE = (
        "{table} has {names} on another scale than the cohort, as log values are to TPM. Give both tables on "
        "one scale."
    )
    NUMBER_SCALE = (
        "{table} has {names} on another scale than the cohort, as days are to years. Give both tables on one "
        "scale."
    )
    DATE_SCALE = (
        "{table} has dates in {names} that are coarser than the cohort's, as years are to days, or far from "
        "them. Write both tables' dates alike, as 2024-12-31."
    )
    ONLY_TEXT = (
        "{table} has only text in {names}, where the cohort has numbers or dates, so attacks cannot use it. "
        "Write both tables alike."
    )
    MOSTLY_NEW_LABELS = (
        "{table} has mostly labels that the cohort lacks in {names}, so attacks cannot use them. Code both "
        "tables alike."
    )
    RECODED = (
        "{table} seems to code {names} otherwise than the cohort, and which label each code stands for is "
        "not sure, so attacks may miss copies. Code both tables alike."
    )
