"""What a run will take in memory and time, from the tables' sizes alone.

The terms follow the work (docs/performance.md), and their factors were fitted to `benchmarks/speed`. Memory errs
on the high side. Time is good to a factor of two or three, as machines differ that much.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from privacy_core.attacks.inputs.encounter import MOST_CELLS_KEPT
from privacy_core.attacks.registry import COMPLETION, MEMBERSHIP
from privacy_core.memory import require_memory
from privacy_core.parallel import cores
from privacy_core.settings import Settings
from privacy_core.study.model import Study

_COPIED_COLUMNS = 4_000  # that the copy checks look at
_USUAL_SECRETS = 50
# On one core, a second: pairs of cells in a search, and operations in matrix products.
_PAIRS, _OPERATIONS = 35e9, 30e9


@dataclass(frozen=True)
class Cost:
    bytes: float  # at the peak, beyond the tables themselves
    seconds: float


def run_cost(
    patients: int, columns: int, release_rows: Sequence[int], settings: Settings, held_out: int = 0
) -> Cost:
    """For a cohort and a holdout of so many rows, and releases of so many rows each."""
    targets, rows = patients + held_out, max(release_rows, default=0)
    membership = MEMBERSHIP.name in settings.attacks
    # Completion and the few genes together cost about as much again as the other attacks on a pool.
    pools = (1 if held_out else 2) * (2 if COMPLETION.name in settings.attacks else 1)

    def pool_seconds(rows: int) -> float:
        rank = min(rows, columns)
        search = 20e-9 * (targets + rows) * columns + targets * rows * columns / _PAIRS
        products = (2 * targets + rank) * rank * columns + 4 * targets * rank**2
        return search + (products / _OPERATIONS if membership else 0)

    def release_seconds(rows: int) -> float:
        predicates = settings.predicates / 10_000 * (0.4 + 0.8e-3 * rows) + 50e-9 * rows * columns
        copies = 5 * targets * rows * min(columns, _COPIED_COLUMNS) / _PAIRS + 0.6e-3 * targets
        return pools * pool_seconds(rows) + predicates + copies

    # The yardsticks and the holdout's check cost about half a release.
    seconds = sum(map(release_seconds, release_rows)) + release_seconds(patients) / 2

    table, rank = 4 * max(targets, rows) * columns, min(max(targets, rows), columns)
    kept = 9 if targets * columns <= MOST_CELLS_KEPT else 4.5
    copies = 24 * max(targets, rows) * min(columns, _COPIED_COLUMNS)
    matrices = rank * (8 * rank + 8 * targets) * (2 if held_out else 1) if membership or held_out else 0
    outcomes = 24 * (60 + len(settings.proportions) * min(columns, _USUAL_SECRETS)) * len(release_rows)
    by_patient = 15_000 + outcomes + 100 * settings.neighbours * len(settings.proportions)
    predicates = 20 * settings.predicates * (3 * sum(settings.widths) + cores() * max(settings.widths))
    working = max(kept * table, 2 * table + matrices) + copies + predicates
    return Cost(150e6 + working + by_patient * targets, seconds / cores() ** 0.8)


def cost_of(study: Study, settings: Settings) -> Cost:
    """Several layers are attacked together and then each alone, and replicates one by one and then stacked."""
    held_out = study.holdout.rows if study.holdout else 0
    columns, rows = len(study.clinical) + len(study.genes), [each.table.rows for each in study.releases]
    rows += [each.table.rows for trials in study.trials.values() for each in trials.releases]
    cost = run_cost(study.real.rows, columns, rows, settings, held_out)
    stack = max(
        sum(each.table.rows for each in study.releases if each.generator == name) for name in study.generators
    )
    stacked = 8 * stack * columns if stack > max(rows) else 0
    passes = 2 if len(study.layers) > 1 else 1
    return Cost(cost.bytes * (1 + passes) / 2 + stacked, cost.seconds * passes)


def require_room(study: Study, settings: Settings) -> None:
    """Raises InputError, with both figures and a way out, where the run would not fit in the free memory."""
    require_memory(
        cost_of(study, settings).bytes,
        "This run",
        'Close other programs, give some genes the role "ignore", or use a machine with more memory.',
    )
