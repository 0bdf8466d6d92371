"""Pairs the rows of two files by their identifiers."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from privacy_core.errors import InputError
from privacy_core.names.columns import sole_holders
from privacy_core.names.identifiers import join_key, word_runs, words_of
from privacy_core.values import Array

_TCGA_PATIENT = re.compile(r"tcga\.\w\w\.\w{4}(?=\.|$)")
_MOST_WORDS = 30
# The inexact ways to match, as a warning words them.
_LOOSELY = "apart from letter case, punctuation, leading zeros or a leading X"
BY_BARCODE = "by the start of their TCGA barcode"
WITHIN = "as parts of longer names"


@dataclass(frozen=True)
class Match:
    """For each identifier on the left, those on the right that mean the same patient or sample."""

    partners: dict[str, list[str]]
    inexact: Counter[str]  # how many pairs were found in each way

    @property
    def strength(self) -> tuple[int, int]:
        return sum(map(len, self.partners.values())), -self.inexact.total()


def match(left: Array, right: Array) -> Match:
    """Exactly where possible; then loosely, where that leaves one candidate on each side."""
    ours, theirs = ({value for value in side if isinstance(value, str)} for side in (left, right))
    partners = {value: [value] for value in ours & theirs}
    ours, theirs = ours - set(partners), theirs - set(partners)
    our_keys, their_keys = sole_holders(ours, join_key), sole_holders(theirs, join_key)
    loose = {our_keys[key]: their_keys[key] for key in our_keys.keys() & their_keys.keys()}
    by_barcode = _by_barcode(ours - set(loose), theirs - set(loose.values()))
    within = {}
    if not (partners or loose or by_barcode):
        # A pipeline adds its own words to a sample's name: S1 becomes run7_S1_L001.
        within = _within(ours, theirs) or {long: short for short, long in _within(theirs, ours).items()}
    partners |= {value: [other] for value, other in (loose | within).items()} | by_barcode
    counts = {_LOOSELY: len(loose), WITHIN: len(within), BY_BARCODE: sum(map(len, by_barcode.values()))}
    return Match(partners, +Counter(counts))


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
    wanted = sole_holders(short, lambda name: ".".join(words_of(name)))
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


def _by_barcode(ours: set[str], theirs: set[str]) -> dict[str, list[str]]:
    """A TCGA barcode begins with its sample's, which begins with its patient's. The nearer is taken."""
    of_patient = defaultdict(list)
    for other in sorted(theirs):
        if patient := _TCGA_PATIENT.match(join_key(other)):
            of_patient[patient[0]].append(other)
    found = {}
    for value in ours:
        patient = _TCGA_PATIENT.match(join_key(value))
        if patient and (nested := [other for other in of_patient[patient[0]] if _nested(value, other)]):
            found[value] = [other for other in nested if join_key(other) != patient[0]] or nested
    return found


def _nested(one: str, other: str) -> bool:
    shorter, longer = sorted((join_key(one), join_key(other)), key=len)
    return shorter != longer and longer.startswith(shorter)
