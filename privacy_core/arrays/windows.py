"""Within every run of a few neighbouring columns, how near some rows come to one row of another table."""

import numpy as np

from privacy_core.arrays.simd import (
    LANES,
    higher,
    load,
    lower,
    minus,
    plus_square,
    repeat,
    store,
    zeros,
)
from privacy_core.parallel import kernel
from privacy_core.values import Array

WIDTHS = (4, 8, 16, 32)  # runs of each width overlap by half
TILE = 128  # columns whose runs are measured at once
# On standard scores. Rows nearer than this count as equal.
_NEAR = np.float32(1e-3)
_LOWEST_LOG = -4.0
_FAR = np.float32(1e30)


def tiles(columns: int) -> list[slice]:
    """The columns to measure at once. Each reaches into the next, and so covers a rest too short for a run."""
    return [
        slice(start, start + TILE + WIDTHS[-1] // 2) for start in range(0, columns - WIDTHS[0] // 2, TILE)
    ]


def runs(columns: int) -> Array:
    """Start and stop of each run that starts within the first TILE columns. The last of a width is cut short."""
    found = [
        (start, min(start + width, columns))
        for width in WIDTHS
        for start in range(0, min(TILE, columns - width // 2), width // 2)
    ]
    return np.array(found, np.int64).reshape(-1, 2)


def log_ratios(probes: Array, rows: Array, spans: Array, barred: Array) -> Array:
    """Runs × probes: the log of the squared distance to the nearest row over that to the next nearest.

    Both tables are float32, columns × rows. Each probe passes over the row that `barred` names.
    """
    count = probes.shape[1]
    lanes = -(-count // LANES) * LANES
    wide, passed_over = np.zeros((len(probes), lanes), np.float32), np.full(lanes, -1)
    wide[:, :count], passed_over[:count] = probes, barred
    nearest = np.full((lanes // LANES * len(spans), 2 * LANES), _FAR)
    running = np.zeros(((len(probes) + 1) // 2 + 2, LANES), np.float32)
    _two_nearest(wide, np.ascontiguousarray(rows), (spans + 1) // 2, passed_over, running, nearest)
    first, second = (
        nearest.reshape(-1, len(spans), 2, LANES).transpose(2, 1, 0, 3).reshape(2, -1, lanes)[..., :count]
    )
    return np.maximum(np.log((first + _NEAR) / (second + _NEAR)), _LOWEST_LOG)


@kernel
def _two_nearest(
    probes: Array, rows: Array, spans: Array, barred: Array, running: Array, nearest: Array
) -> None:
    """Running sums over pairs of columns give each run by one subtraction. Probes fill the vector lanes."""
    last, spare = len(probes) - 1, len(running) - 1
    for first in range(0, probes.shape[1], LANES):
        for row in range(rows.shape[1]):
            for lane in range(LANES):
                running[spare, lane] = _FAR if barred[first + lane] == row else 0
            total = zeros(running)
            for pair in range(spare - 1):
                other = 2 * pair + (2 * pair < last)
                total = plus_square(total, minus(load(probes, 2 * pair, first), repeat(rows, 2 * pair, row)))
                total = plus_square(total, minus(load(probes, other, first), repeat(rows, other, row)))
                store(running, pair + 1, 0, total)
            penalty = load(running, spare, 0)
            for span in range(len(spans)):
                distance = higher(
                    minus(load(running, spans[span, 1], 0), load(running, spans[span, 0], 0)), penalty
                )
                place = first // LANES * len(spans) + span
                least = load(nearest, place, 0)
                store(nearest, place, LANES, lower(load(nearest, place, LANES), higher(least, distance)))
                store(nearest, place, 0, lower(least, distance))
