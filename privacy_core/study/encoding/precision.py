"""How finely a table's numbers were written, and rounding to that.

A copy that went through a file no longer equals its source. Rounding both to the coarser precision
restores equality.
"""

from dataclasses import dataclass

import numpy as np

from privacy_core.parallel import column_blocks
from privacy_core.values import Array

# Digits past the twelfth do not change the float32 that a value is cast to.
_MOST_DIGITS = 12
_MOST_DECIMALS = 60
_POWERS = 10.0 ** np.arange(-_MOST_DECIMALS, _MOST_DECIMALS + 1)
_CELLS_SAMPLED = 8_000
_VALUES_JUDGED = 1_500

_DISTINCT_VALUES_A_REPEAT = 10
_MOST_MISFITS = 0.2
_FEWEST_TO_EXCUSE_A_SHORT_MISFIT = 20
_FEWEST_TELLING_VALUES = 5
# In digits: what it costs to set a value apart as an exception, and to state a limit at all.
_MISFIT_COST = 4.0
_LIMIT_COST = 2.0


@dataclass(frozen=True)
class Precision:
    """At most so many decimals and so many significant digits. The default is float32's own."""

    decimals: int = _MOST_DECIMALS
    digits: int = _MOST_DECIMALS

    def coarser(self, other: "Precision") -> "Precision":
        return Precision(min(self.decimals, other.decimals), min(self.digits, other.digits))


FINEST = Precision()


def round_to(values: Array, precision: Precision) -> Array:
    """Columns × rows rounded in float64, then cast to contiguous float32."""
    rounded = np.empty(values.shape, dtype=np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for some in column_blocks(*values.shape):
            part = values[some]
            if precision.digits != FINEST.digits:
                part = _rounded(part, np.minimum(precision.decimals, precision.digits - _whole_digits(part)))
            elif precision.decimals != FINEST.decimals:
                part = _rounded(part, precision.decimals)
            # Adding zero turns -0.0 into 0.0, so that equal numbers have equal bits.
            np.add(part, 0.0, out=rounded[some], casting="same_kind")
    return rounded


def _rounded(values: Array, decimals: Array | int) -> Array:
    scale = _POWERS.take(decimals + _MOST_DECIMALS, mode="clip")
    return np.rint(values * scale) / scale


def _whole_digits(values: Array) -> Array:
    """The digits before the decimal point: 2 for 12.5, 1 for 1.25, -1 for 0.0125."""
    size = np.fmin(np.fmax(np.abs(values), 1e-45), 1e45)
    return np.floor(np.log10(size)).astype(np.intp) + 1


def precision_sample(values: Array) -> Array:
    """Samples non-zero values to estimate how finely they were written. A floor or an imputed mean counts little."""
    if values.size > _CELLS_SAMPLED:
        draw = np.random.default_rng(0)
        values = values[tuple(draw.integers(length, size=_CELLS_SAMPLED) for length in values.shape)]
    size = np.abs(values)
    distinct, counts = np.unique(size[(size > 1e-30) & (size < 1e30)], return_counts=True)
    sample = np.repeat(distinct, np.minimum(counts, max(1, len(distinct) // _DISTINCT_VALUES_A_REPEAT)))
    return sample[:: len(sample) // _VALUES_JUDGED + 1]


def find_precision(values: Array) -> Precision:
    """The precision under which a `precision_sample` takes the fewest digits to write down.

    A value that does not fit costs its own digits and a penalty, so a few imputed values do not decide.
    Float32 competes too: its shortest form between 8 and 16 would otherwise pass for six decimals.
    """
    if not len(values):
        return FINEST
    whole = _whole_digits(values)
    digits, fits_float32 = _digits_needed(values, whole)
    is_long = digits > _MOST_DIGITS
    if is_long.mean() > _MOST_MISFITS:
        return FINEST
    misfit_cost = digits + _MISFIT_COST
    float32_digits = whole - np.log10(np.spacing(values.astype(np.float32)))
    best, least = FINEST, _LIMIT_COST + np.where(fits_float32, float32_digits, misfit_cost).sum()
    for precision in _candidates(digits[~is_long], whole[~is_long]):
        allowed = np.minimum(precision.decimals + whole, precision.digits)
        misfits = digits > allowed
        excusable = len(values) >= _FEWEST_TO_EXCUSE_A_SHORT_MISFIT or not (misfits & ~is_long).any()
        limits = (precision.decimals != FINEST.decimals) + (precision.digits != FINEST.digits)
        cost = limits * _LIMIT_COST + np.where(misfits, misfit_cost, allowed).sum()
        if excusable and misfits.mean() <= _MOST_MISFITS and cost < least:
            best, least = precision, cost
    return best


def _digits_needed(values: Array, whole: Array) -> tuple[Array, Array]:
    """Each value's significant digits, and whether it is a float32, in full or in its shortest form."""
    single = values.astype(np.float32)
    decimals = np.arange(1, _MOST_DIGITS + 1)[:, None] - whole
    is_exact = np.abs(_rounded(values, decimals) - values) <= 2e-15 * values
    digits = np.where(is_exact.any(axis=0), is_exact.argmax(axis=0), _MOST_DIGITS) + 1
    forms = _rounded(single.astype(np.float64), decimals)
    shortest = (forms.astype(np.float32) == single).argmax(axis=0)
    in_full = np.abs(single - values) <= 1e-12 * values
    is_shortest = np.abs(forms[shortest, np.arange(len(values))] - values) <= 2e-15 * values
    return np.where(in_full, shortest + 1, digits), in_full | is_shortest


def _candidates(digits: Array, whole: Array) -> list[Precision]:
    """Decimals come first, and so win a tie."""

    def upper_values(counts: Array) -> list[int]:
        return np.unique(np.sort(counts)[len(counts) * 3 // 4 :]).tolist()

    by_decimals = [Precision(decimals=count) for count in upper_values(np.maximum(digits - whole, 0))]
    # Among a few values, round figures such as 10, 200 and 50 are chance.
    enough = len(digits) >= _FEWEST_TELLING_VALUES
    by_digits = [Precision(digits=count) for count in upper_values(digits) if enough]
    return [*by_decimals, *by_digits, *(one.coarser(other) for one in by_decimals for other in by_digits)]


def release_precision(values: Array, cohort_values: Array) -> Precision:
    """As `find_precision`, unless a few round figures are a collapse rather than the cohort's, rounded."""
    precision = find_precision(values)
    if len(values) >= _FEWEST_TELLING_VALUES:
        return precision
    left = np.count_nonzero(np.unique(round_to(cohort_values[None], precision)))
    return precision if len(values) > 1 and left <= len(values) + 1 else FINEST
