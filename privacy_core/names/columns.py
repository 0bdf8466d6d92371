"""Column names: made plain and unique, matched across tables, and picked in bulk."""

import fnmatch
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from privacy_core.errors import InputError, name_list

_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_IN_R_NAMES = re.compile(r"[^\w.]")
_VERSIONED = re.compile(r"(.*?(?:ENS[A-Z]*[GTP]|[NX][MRP]_)\d+)(?:\.\d+)?(.*)")
_R_PREFIX = re.compile(r"^X(?=[\W\d_])")
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__")


@dataclass(frozen=True)
class ColumnComparison:
    """How another table's columns stand to the cohort's."""

    loose: dict[str, str]  # its name -> the cohort's, where they differ
    absent: tuple[str, ...]  # the cohort's clinical columns and genes that it lacks
    extra: tuple[str, ...]  # its own that match nothing, identifiers aside


@dataclass(frozen=True)
class Selection:
    matches: tuple[str, ...]  # in the table's order
    not_found: tuple[str, ...]  # pasted names that match no column


def _without_version(name: str) -> str:
    """An Ensembl or RefSeq accession without its version, as ENSG00000141510 of ENSG00000141510.18; else empty."""
    found = _VERSIONED.fullmatch(name.strip().upper())
    return found[1] + found[2] if found else ""


def _as_r_writes(name: str) -> str:
    return _R_PREFIX.sub("", _NOT_IN_R_NAMES.sub(".", name.strip()))


def _letters_and_digits(name: str) -> str:
    return _PUNCTUATION.sub("", _R_PREFIX.sub("", name.strip().upper()))


def plain_name(name: str) -> str:
    """What the spellings of a column's name share."""
    if name.isalnum() and name[0] not in "Xx":
        return name.upper()
    return _letters_and_digits(_without_version(name) or name)


def sole_holders(names: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """Each key that exactly one of the names has, with that name."""
    holders: dict[str, str | None] = {}
    for name in names:
        keyed = key(name)
        holders[keyed] = None if keyed in holders else name
    return {keyed: name for keyed, name in holders.items() if keyed and name is not None}


def match_names(
    ours: Sequence[str], theirs: Sequence[str], decided: Mapping[str, str | None]
) -> dict[str, str]:
    """Our name -> theirs: as decided, else exactly, else loosely where one name on each side fits."""
    known, offered = set(ours), set(theirs)
    matches = {our: their for their, our in decided.items() if their in offered and our and our in known}
    taken = set(matches.values())
    matches = {name: name for name in ours if name in offered and name not in taken} | matches
    for key in (_without_version, _as_r_writes, _letters_and_digits):
        if len(matches) in (len(ours), len(theirs)):
            break
        taken = set(matches.values())
        free = sole_holders((name for name in theirs if name not in taken and name not in decided), key)
        if not free:
            continue
        wanted = sole_holders((name for name in ours if name not in matches), key)
        matches |= {name: free[keyed] for keyed, name in wanted.items() if keyed in free}
    return matches


def select_columns(
    names: Sequence[str],
    *,
    span: tuple[str, str] | None = None,
    pattern: str | None = None,
    pasted: str | Iterable[str] | None = None,
) -> Selection:
    """The columns from one name to another, those that fit a glob pattern, and those in a pasted list.

    Patterns ignore case. A pasted list is divided by lines, tabs, commas, semicolons or spaces.
    """
    names = list(names)
    chosen: set[str] = set()
    if span is not None:
        if unknown := [name for name in span if name not in names]:
            raise InputError(
                f"There is no column named {name_list(unknown)}. Choose the ends of the range again."
            )
        first, last = sorted(names.index(name) for name in span)
        chosen.update(names[first : last + 1])
    if pattern and pattern.strip():
        chosen.update(fitting_names(pattern.strip(), names, re.IGNORECASE))
    if isinstance(pasted, str):
        pasted = _divide(pasted, {_letters_and_digits(name) for name in names})
    listed = list(dict.fromkeys(pasted or ()))
    found = {name: name for name in set(listed).intersection(names)}
    if len(found) < len(listed):
        loose = sole_holders(names, _letters_and_digits)
        found = {name: loose[key] for name in listed if (key := _letters_and_digits(name)) in loose} | found
    chosen.update(found.values())
    return Selection(
        tuple(name for name in names if name in chosen), tuple(name for name in listed if name not in found)
    )


def _divide(text: str, known: set[str], separators: Sequence[str] = ("\r\n\t", ",", ";", " ")) -> list[str]:
    """The names in a pasted list. A piece that is a `known` name is kept whole, with its commas and spaces."""
    names = []
    for piece in re.split(f"[{separators[0]}]", text):
        name = piece.strip().strip("\"'")
        if name and (len(separators) == 1 or _letters_and_digits(name) in known):
            names.append(name)
        elif name:
            names += _divide(piece, known, separators[1:])
    return names


def letters(name: object) -> str:
    """A name's letters and digits in lower case, which the patterns for headers are written in."""
    return _PUNCTUATION.sub("", str(name).lower())


def rank_of(name: str, patterns: Sequence[str]) -> int:
    """The place of the first pattern that a name's letters fit, or else the number of patterns."""
    return next((at for at, each in enumerate(patterns) if re.fullmatch(each, letters(name))), len(patterns))


def is_unnamed(name: str) -> bool:
    """Blank, or what pandas, readr or Arrow call a blank header."""
    return bool(_UNNAMED.fullmatch(name))


def names_row_labels(name: str) -> bool:
    """Unnamed, or what pandas and R call row names that were made a column."""
    return is_unnamed(name.strip()) or bool(re.fullmatch(r"index|level_0|row\.?names", name.strip()))


def number_repeats(names: list[str]) -> tuple[list[str], list[str]]:
    """The names with repeats numbered as pandas and R do (TP53, TP53.1), and those that were repeated."""
    taken = set(names)
    if len(taken) == len(names):
        return names, []
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        candidate = name
        while seen[name] and candidate in taken:
            candidate = f"{name}.{seen[name]}"
            seen[name] += candidate in taken
        seen[name] += 1
        taken.add(candidate)
        unique.append(candidate)
    return unique, [name for name, count in seen.items() if count > 1]


def fitting_names(pattern: str, names: Iterable[str], flags: int = 0) -> list[str]:
    """The names that fit. Only * and ? are special, since square brackets are common, as in "weight [kg]"."""
    return list(filter(re.compile(fnmatch.translate(pattern.replace("[", "[[]")), flags).match, names))
