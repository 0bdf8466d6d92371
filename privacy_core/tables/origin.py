"""What the reader knows of a table beyond its cells, and what else its files hold that can be searched."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import pandas as pd

from privacy_core.tables.cells import tidy
from privacy_core.tables.limits import check_text_cells
from privacy_core.tables.missing import MISSING_MARKERS

# These stand in `attrs` as plain values, and so outlast a Parquet file or a pickle.
_PLAIN_ATTRS = ("identifier", "sample", "clinical")
_WORD = re.compile(r"\w(?:[\w./-]*\w)?")


@dataclass(frozen=True)
class ColumnBlock:
    """The measured columns that one file gave. `layer` is None where the file does not say what they are."""

    file: str
    columns: tuple[str, ...] = field(repr=False)
    layer: str | None = None
    # A list of mutations names only the genes that are mutated in somebody.
    lists_only_hits: bool = False


@dataclass(frozen=True)
class FilePart:
    """Data that a file holds outside its table. `where` completes "… stand in"."""

    where: str
    # None where the part is of a kind that cannot be read.
    read: Callable[[], pd.DataFrame] | None = field(default=None, repr=False)
    is_wording: bool = False  # names, labels or notes, which nobody expects to be used as data


@dataclass(frozen=True)
class Origin:
    """What the reader knows of a table beyond its cells."""

    identifier: str | None = None  # the column that names the patient, or else the sample
    sample: str | None = None  # the column that names the sample, beside one for the patient
    clinical: tuple[str, ...] | None = None  # the columns that are not omics, where the files say so
    blocks: tuple[ColumnBlock, ...] = ()
    # Usual missing markers that the user said are values.
    overruled_markers: frozenset[str] = frozenset()
    # Column → code → the label that stands for it in the frame.
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    parts: tuple[FilePart, ...] = ()

    @property
    def is_matrix(self) -> bool:
        return bool(self.blocks) or self.clinical is not None

    @property
    def lists_only_hits(self) -> bool:
        return [block.lists_only_hits for block in self.blocks] == [True]

    def markers(self, added: Iterable[str] = ()) -> frozenset[str]:
        """The texts that mean a gap: the usual ones that were not overruled, and those `added`."""
        return frozenset(MISSING_MARKERS).difference(self.overruled_markers).union(map(str.strip, added))

    def other_parts(self) -> Iterator[tuple[str, pd.DataFrame | None]]:
        """Where each part is, and its cells, or None if it cannot be searched. Reads one at a time."""
        for part in self.parts:
            try:
                cells = part.read() if part.read else None
            except Exception:  # each library fails in its own way, and an unread part bars a clearance
                cells = None
            if cells is None or cells.size:
                yield part.where, cells
            if cells is not None:
                yield from ((part.where, inner) for _, inner in origin_of(cells).other_parts())


class _Carrier(str):
    """pandas deep-copies `attrs` at each step and `to_parquet` saves them; neither may happen to an Origin."""

    origin: Origin

    def __deepcopy__(self, memo: object) -> "_Carrier":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def origin_of(frame: pd.DataFrame) -> Origin:
    """What the reader knew. It is empty for a frame that came another way."""
    carrier = frame.attrs.get("origin")
    known = carrier.origin if isinstance(carrier, _Carrier) else Origin()
    return replace(known, **{key: frame.attrs.get(key) for key in _PLAIN_ATTRS})


def set_origin(frame: pd.DataFrame, origin: Origin) -> None:
    """Puts the origin in `attrs`, in which it crosses from `read_table` to `assess`."""
    frame.attrs = {key: value for key in _PLAIN_ATTRS if (value := getattr(origin, key)) is not None}
    if replace(origin, identifier=None, sample=None, clinical=None) != Origin():
        frame.attrs["origin"] = carrier = _Carrier("cohort-audit")
        carrier.origin = origin


def merged_origins(origins: Sequence[Origin]) -> Origin:
    """All that these know, with the identifiers and clinical columns of the first."""
    return replace(
        origins[0],
        blocks=tuple(block for each in origins for block in each.blocks),
        overruled_markers=frozenset().union(*(each.overruled_markers for each in origins)),
        value_labels={name: labels for each in origins for name, labels in each.value_labels.items()},
        parts=tuple(part for each in origins for part in each.parts),
    )


def words_frame(texts: Iterable[str]) -> pd.DataFrame:
    """One column of the texts and of each word in them."""
    found = (word for text in dict.fromkeys(texts) for word in (tidy(text), *_WORD.findall(text)) if word)
    return pd.DataFrame({"words": list(dict.fromkeys(found))}, dtype=object)


def rows_frame(rows: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Rows that make no table, as they stand. Their words are a part of the frame."""
    width = max(map(len, rows), default=0)
    check_text_cells("The part", len(rows) * width)
    frame = pd.DataFrame([[*row, *[""] * (width - len(row))] for row in rows], dtype=object)
    set_origin(frame, Origin(parts=(FilePart("", lambda: words_frame(chain(*rows))),)))
    return frame
