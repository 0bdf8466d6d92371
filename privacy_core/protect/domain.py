"""What is publicly known of each column to release. Nothing here ever sees the cohort."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from privacy_core.errors import InputError, name_list
from privacy_core.names.columns import fitting_names
from privacy_core.names.id_columns import may_identify
from privacy_core.tables.cells import as_text, tidy
from privacy_core.tables.cells.dates import as_days

MOST_COLUMNS = 1_000
MOST_CATEGORIES = 1_000
_LARGEST_NUMBER = 1e15
_EXAMPLE = '{"age": {"range": [18, 100]}, "sex": {"categories": ["F", "M"]}}'


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`. Dates are counted in days since 1970."""

    low: float
    high: float
    is_date: bool
    day_first: bool | None  # how to read 03/04/2020
    is_whole: bool
    entry: dict[str, Any] = field(compare=False)  # as a domain file has it


@dataclass(frozen=True)
class Categories:
    labels: tuple[str | float, ...]
    entry: dict[str, Any] = field(compare=False)


Domain: TypeAlias = dict[str, Range | Categories]


def read_domain(name: str, content: bytes) -> Any:
    """A domain file's content, for `parse_domain`. Raises InputError if it is not JSON."""
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        place = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{name} is not JSON in UTF-8{place}. A domain looks like {_EXAMPLE}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise InputError(f"The domain gives {name_list(repeated)} twice. Keep one entry.")
    return dict(pairs)


def parse_domain(described: object, header: Sequence[str] = ()) -> Domain:
    """Checks a mapping of column names to {"range": …} or {"categories": …}. Raises InputError.

    A name with * or ? stands for the columns of `header` that fit it and have no entry yet, identifiers apart.
    """
    if not isinstance(described, Mapping) or not described:
        raise InputError(f"The domain must name each column to release, as in {_EXAMPLE}.")
    if blank := [
        name for name, entry in described.items() if isinstance(entry, Mapping) and not _filled(entry)
    ]:
        raise InputError(
            f"The domain gives no range or categories for {name_list(blank)}. Fill in one of the two, as in "
            f"{_EXAMPLE}, or delete the line."
        )
    known, named = set(header), set(map(str, described))
    domain: Domain = {}
    for key, entry in described.items():
        name, column = str(key), _column(str(key), entry)
        if name in known or not re.search(r"[*?]", name):
            domain[name] = column
            continue
        if not (fitting := fitting_names(name, header)):
            raise InputError(f"No column of the cohort fits {name}. Mend the pattern, or take it out.")
        domain |= {
            each: column for each in fitting if not (each in named or each in domain or may_identify(each))
        }
    if not domain:
        raise InputError("The domain's patterns fit only identifiers, which are never released.")
    if len(domain) > MOST_COLUMNS:
        raise InputError(
            f"The domain names {len(domain):,} columns, and at most {MOST_COLUMNS:,} can be protected. A whole "
            "transcriptome cannot be protected usefully: choose a panel of some tens of genes from the literature."
        )
    return domain


def _filled(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Without the lists that a template leaves empty."""
    return {key: value for key, value in entry.items() if not (isinstance(value, list) and not value)}


def describe(domain: Domain) -> dict[str, dict[str, Any]]:
    """The domain as its file has it."""
    return {name: column.entry for name, column in domain.items()}


def _column(name: str, entry: object) -> Range | Categories:
    given = _filled(entry) if isinstance(entry, Mapping) else {}
    if set(given) == {"categories"}:
        return _categories(name, given["categories"])
    if set(given) - {"day_first", "whole"} == {"range"}:
        return _range(name, given | {"range": _listed(given["range"])})
    raise InputError(f'In the domain, {name} needs either "range" or "categories", as in {_EXAMPLE}.')


def _listed(values: object) -> list[Any]:
    is_list = isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) == 1
    return [each.item() if isinstance(each, np.generic) else each for each in values] if is_list else []  # type: ignore[attr-defined]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) <= _LARGEST_NUMBER


def _range(name: str, entry: dict[str, Any]) -> Range:
    ends, day_first, is_whole = entry["range"], entry.get("day_first"), entry.get("whole", False)
    if not (isinstance(day_first, bool | None) and isinstance(is_whole, bool)):
        raise InputError(f'In the domain, "day_first" and "whole" of {name} must be true or false.')
    is_date = all(isinstance(end, str) and end[:4].isdigit() for end in ends)
    numbers = [as_days(end, True) if is_date else end if _is_number(end) else math.nan for end in ends]
    if len(numbers) != 2 or not numbers[1] - numbers[0] > 1 / _LARGEST_NUMBER:
        raise InputError(
            f"In the domain, the range of {name} must be two numbers or two dates, the lower first, as in "
            '[18, 100] or ["2010-01-01", "2020-12-31"].'
        )
    if is_whole and not all(float(end).is_integer() for end in numbers):
        raise InputError(
            f"In the domain, {name} holds whole numbers, so the ends of its range must be whole too."
        )
    return Range(float(numbers[0]), float(numbers[1]), is_date, day_first, is_whole, entry)


def _categories(name: str, given: object) -> Categories:
    labels = _listed(given)
    are_labels = all(tidy(label) if isinstance(label, str) else _is_number(label) for label in labels)
    if not (are_labels and 1 <= len(labels) <= MOST_CATEGORIES):
        raise InputError(
            f"In the domain, the categories of {name} must be a list of 1 to {MOST_CATEGORIES:,} words or numbers, "
            'as in ["F", "M"]. Missing values need no entry.'
        )
    counts = Counter(tidy(as_text(label)) for label in labels)
    if repeated := [text for text, count in counts.items() if count > 1]:
        raise InputError(f"In the domain, the categories of {name} list {name_list(repeated)} twice.")
    return Categories(tuple(labels), {"categories": labels})
