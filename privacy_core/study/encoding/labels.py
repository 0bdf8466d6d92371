"""The labels of a category: one code for all spellings, and the cohort's label for another table's codes."""

import math
import re

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2

from privacy_core.study.columns.clinical_kinds import holds_numbers
from privacy_core.study.remarks import Doubt, Notice, Remark
from privacy_core.tables.cells.distinct import Cells, spelling_key
from privacy_core.tables.cells.notation import as_number
from privacy_core.values import Array

# Only read as yes and no in a column that holds nothing else: F is also a sex, and T a cell lineage.
_YES_AND_NO = (
    ("1", "t", "y", "yes", "checked", "positive", "present"),
    ("0", "f", "n", "no", "unchecked", "negative", "absent"),
)
# Case is ignored, except between genotypes such as AA, Aa and aa.
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)
_MOST_LABELS_PAIRED = 1_000
# A label that should stand in so many rows is not absent by chance.
_PLAINLY_MISSED = 7
# Other real patients bring a few rare labels of their own.
_NEW_LABELS_IN_A_HOLDOUT = 0.15

# In chi-square. A pairing that fits better by this much is about 150 times as likely.
_PLAIN_LEAD = 10.0
_FIT_LEVEL = 0.001
# The share of its rows that a generator may move to other labels merely by being inexact.
_MOST_DRIFT = 0.3

# For each of another table's labels its place among the cohort's, and whether that is sure.
_Pairing = tuple[Array, bool]


class Labels:
    """A category's codes: the cohort's labels in sorted order, then those that other tables bring."""

    def __init__(self, cohort: Cells) -> None:
        self.texts: list[str] = []
        self._by_key: dict[str, int] = {}
        genotypes = [text for text in cohort.texts if _GENOTYPE.fullmatch(text)]
        self._case_matters = any(text[0] != text[1] for text in genotypes)
        # Of several spellings, the commonest is shown.
        shown = {self._key(cohort.texts[at]): at for at in np.argsort(cohort.counts, kind="stable")}
        for key in sorted(shown, key=_sort_key):
            self._code(key, cohort.texts[shown[key]])
        self._own = len(self.texts)
        self._numbers = np.array([as_number(key) for key in self._by_key])
        self._gaps = int((cohort.codes < 0).sum())
        own_codes = np.array([self._by_key[self._key(text)] for text in cohort.texts], dtype=np.intp)
        self._counts = np.bincount(own_codes, cohort.counts, self._own)
        # Good and Turing's estimate of the share of new patients whose label the cohort lacks.
        self._novelty = (cohort.counts == 1).sum() / (cohort.counts.sum() + 1)
        held = [[key for key in answers if key in shown] for answers in _YES_AND_NO]
        if all(len(keys) == 1 for keys in held) and len(shown) <= 3:
            for answers, (key,) in zip(_YES_AND_NO, held, strict=True):
                self._by_key |= dict.fromkeys(answers, self._by_key[key])

    def _key(self, text: str) -> str:
        return text if self._case_matters and _GENOTYPE.fullmatch(text) else spelling_key(text)

    def _code(self, key: str, text: str) -> int:
        if key not in self._by_key:
            self._by_key[key] = len(self.texts)
            self.texts.append(text)
        return self._by_key[key]

    def encode(self, cells: Cells, *, is_release: bool) -> tuple[Array, list[Remark]]:
        """The cells in the cohort's codes, and what there is to say of them.

        A release's renumbered codes get the likeliest labels even where that is not sure, so that a copy shows.
        In a holdout, a wrong guess would fake a leak.
        """
        keys = [self._key(text) for text in cells.texts]
        paired, is_sure = self._renumbered(cells, keys)
        if not is_sure and not is_release:
            paired = {}
        # A generator that takes a coded category for a number writes 0.98 for 1.
        is_fraction = np.isfinite(cells.numbers) & (cells.numbers != np.floor(cells.numbers))
        snaps = is_fraction & np.array([key not in self._by_key for key in keys], dtype=bool)
        snaps &= self._own > 0 and bool(np.isfinite(self._numbers).all())
        codes = np.array(
            [paired[key] for key in keys]
            if paired
            else [
                np.abs(self._numbers - number).argmin() if snap else self._code(key, text)
                for key, text, number, snap in zip(keys, cells.texts, cells.numbers, snaps, strict=True)
            ]
        )
        by_row = cells.by_row(codes)
        # pandas reads the label None as a gap.
        none = self._by_key.get("none", self._own)
        restored = none < self._own and not self._gaps and "none" not in keys and (cells.codes < 0).any()
        if restored:
            by_row[cells.codes < 0] = none
        unknown, rows = int(cells.counts[codes >= self._own].sum()), max(1, cells.counts.sum())
        # A common label that is gone, beside new ones as common, has probably been renamed.
        missed = self._counts[~np.isin(np.arange(self._own), by_row)] * rows / max(1, self._counts.sum())
        is_renamed = bool(((missed >= _PLAINLY_MISSED) & (missed <= 2 * unknown)).any())
        foreign = self._foreign_share(unknown, rows)
        applies: dict[Remark, object] = {
            Notice.FRACTIONS: snaps.any(),
            Notice.NONE: restored,
            Notice.RENUMBERED: paired and is_sure,
            Notice.WORDS_AMONG_CODES: cells.words and holds_numbers(cells),
            Notice.NEW_LABELS: unknown if is_release else foreign > _NEW_LABELS_IN_A_HOLDOUT,
            Doubt.MOSTLY_NEW_LABELS: foreign > 0.5,
            Doubt.RECODED: foreign <= 0.5 and (is_renamed or not is_sure),
        }
        return by_row, [remark for remark in applies if applies[remark]]

    def _foreign_share(self, unknown: int, rows: int) -> float:
        """The share of cells with a label that the cohort lacks, beyond what its own rare labels explain."""
        novelty = self._novelty
        error = math.sqrt(novelty * (1 - novelty) * (1 / rows + 2 / max(1, self._counts.sum())))
        return float((unknown / rows - novelty - 2 * error) / (1 - novelty))

    def _renumbered(self, cells: Cells, keys: list[str]) -> tuple[dict[str, float], bool]:
        """The cohort's code for each key, and whether that is sure. Empty where the keys mean what they say.

        One of the two tables must hold whole numbers only, as a label encoder or REDCap's raw export writes.
        """
        theirs = sorted(set(keys), key=_sort_key)
        numbers = np.array([as_number(key) for key in theirs])
        are_codes = [bool((each % 1 == 0).all()) for each in (numbers, self._numbers)]
        # An encoder numbers the gaps too.
        has_coded_gaps = self._gaps > 0 and len(theirs) == self._own + 1 and (cells.codes >= 0).all()
        ours = np.append(self._counts, self._gaps) if has_coded_gaps else self._counts
        are_words = [bool(np.isnan(each).any()) for each in (numbers, self._numbers)]
        is_renumbering = all(are_codes) or (any(are_codes) and any(are_words))
        if not is_renumbering or not 1 < len(theirs) <= len(ours) <= _MOST_LABELS_PAIRED:
            return {}, True
        place = {key: at for at, key in enumerate(theirs)}
        counts = np.bincount([place[key] for key in keys], cells.counts)
        written = np.array([min(self._by_key.get(key, self._own), self._own) for key in theirs])
        if written.max() < self._own and len(set(written)) == len(theirs):
            places, is_sure = _pair_known_labels(ours, counts, written)
        else:
            expected = _places_in_order(numbers, self._numbers, len(ours))
            # Other patients bring a few codes of their own, and the rest then fit as they are written.
            if self._fits_as_written(counts, written, expected, ours):
                return {}, True
            places, is_sure = _pair_labels(ours, counts, expected, is_trusted=all(are_codes))
        if np.array_equal(places, written):
            return {}, is_sure
        codes = np.where(places < self._own, places, np.nan)
        return dict(zip(theirs, codes.tolist(), strict=True)), is_sure

    def _fits_as_written(self, counts: Array, written: Array, in_order: Array | None, ours: Array) -> bool:
        """Whether the labels that the cohort has too are as common as there, and no renumbering does as well."""

        def overlap(own_counts: Array) -> float:
            return float(np.sqrt(counts * own_counts / (counts.sum() * ours.sum())).sum())

        as_written = overlap(np.append(ours, 0)[written])
        return as_written >= ((1 - self._novelty) / 2 if in_order is None else overlap(ours[in_order]))


def _sort_key(key: str) -> tuple[float, str]:
    return np.nan_to_num(as_number(key), nan=math.inf), key


def _pair_labels(ours: Array, theirs: Array, expected: Array | None, is_trusted: bool) -> _Pairing:
    """Pairs labels by their counts, of which `theirs` has no more than `ours`.

    `expected` is the pairing that the labels' order suggests, and is kept unless the counts speak against it.
    If it `is_trusted`, it is sure wherever they do not. Any other pairing is sure only if it fits the counts
    plainly better than every rival.
    """
    rows = ours.sum() * theirs.sum() / (ours.sum() + theirs.sum())
    # The cohort's labels that the other table lacks are paired with a count of 0.
    padded = np.pad(theirs, (0, len(ours) - len(theirs)))
    # Freeman and Tukey's chi-square, which stays finite at 0.
    misfit = 4 * rows * (np.sqrt(padded / padded.sum())[:, None] - np.sqrt(ours / ours.sum())) ** 2

    def total(places: Array) -> float:
        return float(misfit[np.arange(len(ours)), places].sum())

    best = linear_sum_assignment(misfit)[1]
    if expected is not None:
        completed = np.concatenate([expected, np.setdiff1d(np.arange(len(ours)), expected)])
        # Counts that agree exactly are those of a copy, which no order overrules.
        if total(completed) <= total(best) + (_PLAIN_LEAD + len(ours) if total(best) else 0):
            if is_trusted:
                return expected, True
            best = completed
    paired = misfit[:, best]
    after_swap = paired + paired.T - paired.diagonal() - paired.diagonal()[:, None]
    np.fill_diagonal(after_swap, np.inf)
    fits = total(best) <= chi2.isf(_FIT_LEVEL, len(ours))
    return best[: len(theirs)], bool(fits and after_swap[: len(theirs)].min() > _PLAIN_LEAD)


def _pair_known_labels(ours: Array, theirs: Array, written: Array) -> _Pairing:
    """For labels that the cohort has too, at the places `written`. They may still be swapped, as 0 and 1 can.

    Only a copy's counts move them. Where others look swapped, they stay, and are not sure.
    """
    places, is_sure = _pair_labels(ours, theirs, written, is_trusted=True)
    is_copy = np.array_equal(ours[places], theirs) and ours.sum() == theirs.sum()
    if is_copy and np.abs(ours[written] - theirs).sum() / 2 > 2 * np.sqrt(ours.sum()):
        return places, is_sure
    kept = np.minimum(ours[written] / ours.sum(), theirs / theirs.sum()).sum()
    looks_swapped = is_sure and not np.array_equal(places, written) and kept < 1 - _MOST_DRIFT
    return written, not looks_swapped


def _places_in_order(codes: Array, own_codes: Array, labels: int) -> Array | None:
    """The places of ascending codes among so many labels, if they were numbered in order or moved by one.

    `own_codes` are the cohort's, NaN for words. A label beyond them stands for its gaps.
    """
    if len(codes) == labels:
        # scikit-learn numbers the gaps last, and pandas -1.
        return np.roll(np.arange(labels), int(labels > len(own_codes) and codes[0] == -1))
    for ours in (own_codes - 1, own_codes + 1, np.arange(labels), np.arange(labels) + 1):
        if np.isin(codes, ours).all():
            return np.searchsorted(ours, codes)
    return None
