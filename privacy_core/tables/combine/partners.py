"""Pairs the rows of two files by their identifiers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from privacy_core.errors import InputError
from privacy_core.names.identifiers import join_key, word_runs, words_of
from privacy_core.values import Array

_TCGA_PATIENT = re.compile(r"tcga\.\w\w\.\w{4}(?=\.|$)")
_TCGA_SAMPLE = re.compile(r"tcga\.\w\w\.\w{4}\.\d\d")
_MOST_WORDS = 30


@dataclass(frozen=True)
class Match:
    """For each identifier on the left, those on the right that mean the same patient or sample."""

    partners: dict[str, list[str]]
    loose: int
    by_barcode: int
    within: int

    @property
    def strength(self) -> tuple[int, int]:
        pairs = sum(map(len, self.partners.values()))
        return pairs, -self.loose - self.by_barcode - self.within


def match(left: Array, right: Array) -> Match:
    """Exactly where possible; then loosely, where that leaves one candidate on each side."""
    ours, theirs = ({value for value in side if isinstance(value, str)} for side in (left, right))
    partners = {value: [value] for value in ours & theirs}
    ours, theirs = ours - set(partners), theirs - set(partners)

    loose = 0
    candidates = _grouped(theirs, join_key)
    for key, values in _grouped(ours, join_key).items():
        if len(values) == 1 and len(candidates.get(key, ())) == 1:
            partners[values[0]] = candidates[key]
            ours.remove(values[0])
            theirs.remove(candidates[key][0])
            loose += 1

    # A TCGA barcode begins with its sample's, which begins with its patient's.
    by_barcode = 0
    for level in (_TCGA_SAMPLE, _TCGA_PATIENT):
        candidates = _grouped(theirs, _barcode(level))
        for key, values in _grouped(ours, _barcode(level)).items():
            for value in values if key else ():
                found = [other for other in candidates.get(key, ()) if _nested(value, other)]
                if found and value not in partners:
                    partners[value] = found
                    by_barcode += len(found)
    if partners:
        return Match(partners, loose, by_barcode, 0)

    # A pipeline adds its own words to a sample's name: S1 becomes run7_S1_L001.
    found_within = _within(ours, theirs) or {short: long for long, short in _within(theirs, ours).items()}
    return Match({value: [other] for value, other in found_within.items()}, 0, 0, len(found_within))


def paired_rows(found: Match, left: Array, right: Array, names: str) -> tuple[Array, Array]:
    """The rows on the left and on the right that go together. `names` are the two files'."""
    rows_of = defaultdict(list)
    for row, value in enumerate(right):
        rows_of[value].append(row)
    pairs, seen = [], set()
    for row, value in enumerate(left):
        partners = [other for partner in found.partners.get(value, ()) for other in rows_of[partner]]
        if len(partners) > 1 and value in seen:
            raise InputError(
                f"{names} both have several rows for one identifier, so their rows cannot be paired. "
                "Give both a column of sample identifiers, or keep one row for each patient."
            )
        seen.add(value)
        pairs += [(row, other) for other in partners]
    ours, theirs = np.array(pairs).T
    return ours, theirs


def _within(short: set[str], long: set[str]) -> dict[str, str]:
    """The `long` name that holds each `short` one as whole words, if most have one and none has two."""
    wanted = {
        key: values[0]
        for key, values in _grouped(short, lambda name: ".".join(words_of(name))).items()
        if len(values) == 1
    }
    holders = defaultdict(list)
    for name in long:
        runs = set(map(".".join, word_runs(name, _MOST_WORDS)))
        # A small number could as well count the lane or the replicate.
        held = [run for run in runs & wanted.keys() if not (run.isdigit() and len(run) < 3)]
        longest = max(held, key=len, default="")
        if held and all(run in longest for run in held):
            holders[wanted[longest]].append(name)
    is_clear = len(holders) * 2 >= min(len(short), len(long)) and all(len(n) == 1 for n in holders.values())
    return {value: names[0] for value, names in holders.items()} if is_clear else {}


def _barcode(level: re.Pattern[str]) -> Callable[[str], str]:
    return lambda identifier: found[0] if (found := level.match(join_key(identifier))) else ""


def _nested(one: str, other: str) -> bool:
    shorter, longer = sorted((join_key(one), join_key(other)), key=len)
    return shorter != longer and longer.startswith(shorter)


def _grouped(values: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for value in sorted(values):
        groups[key(value)].append(value)
    return groups
