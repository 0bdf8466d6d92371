"""How well a weighted average of a pool's rows can rebuild a patient: the `span` and `mahalanobis` scores.

For rows S and a patient x, both come from one quantity,

    r(ρ) = min ‖x − Sᵀα‖² + ρ‖α‖²   over weights α that sum to 1.

As ρ → 0 it is the squared distance from x to the span of the centred rows. With ρ = λ(m − 1), r − ρ/m is λ times
the squared Mahalanobis distance under the rows' covariance + λI. Leaving a patient's own rows out, which the
peer reference needs, is a low-rank correction rather than a fit for each patient.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from privacy_core.arrays.cholesky import Factor, Symmetric
from privacy_core.attacks.inputs.memo import remembered
from privacy_core.attacks.inputs.pool import Pool
from privacy_core.attacks.inputs.scales import standard_scores
from privacy_core.parallel import between, blocks, in_parallel
from privacy_core.study.model import Table
from privacy_core.values import Array

WIDE_RIDGE = 1e-6
NARROW_RIDGE = 1e-2
# The span of rows in fewer columns is a point or everything.
LEAST_SPAN_COLUMNS = 4
_CELLS_AT_ONCE = 2**23
# From so many columns a row, the rows' products, which are at hand, are the cheaper way to the same r(ρ).
_BY_ROWS_FROM = 0.8


@remembered()
def subspace_scores(pool: Pool) -> list[dict[str, Array]]:
    """For each cut of the profile's numbers, both methods' scores of every target."""
    rows, cuts = pool.table.rows, pool.cohort.numbers.cuts
    wide = cuts[-1] > rows
    by_columns = [cut for cut in cuts if 0 < cut <= (_BY_ROWS_FROM * rows if wide else rows)]
    narrow = dict(zip(by_columns, _rebuild_by_columns(pool, by_columns), strict=True)) if by_columns else {}
    products, scores = _Products(pool, rows if wide else cuts[-1] // 2), []
    for cut in products.grow():
        level, spanning = {}, min(rows, cut // 2)
        if cut >= LEAST_SPAN_COLUMNS:
            residual = products.rebuild(spanning, cut, WIDE_RIDGE)
            level["span"] = 1 - residual / np.maximum(products.lengths, 1e-12)
        if cut in narrow:
            level["mahalanobis"] = -narrow[cut]
        elif spanning == rows and "span" in level:
            level["mahalanobis"] = -residual
        elif cut:
            level["mahalanobis"] = -products.rebuild(rows, cut, WIDE_RIDGE if cut > rows else NARROW_RIDGE)
        scores.append(level)
    return scores


def _standard(pool: Pool, table: Table, columns: slice, rows: Array) -> Array:
    cohort = pool.cohort
    return standard_scores(cohort, table, cohort.numbers.order[columns], rows, logs=False, dtype=np.float64)


class _Products:
    """Inner products, over more and more columns, of the targets with a seeded `count` of the pool's rows."""

    def __init__(self, pool: Pool, count: int):
        cohort = pool.cohort
        order = cohort.stream("span").permutation(pool.table.rows)
        self._pool, self._rows = pool, order[:count]
        self._own = np.where(pool.own_rows >= 0, np.argsort(order)[pool.own_rows], len(order))
        self._gram, self.lengths = Symmetric(count), np.zeros(cohort.targets.rows)
        # Targets that are those very rows come first. Their products with each other are all that they need.
        self._same = count if pool.leads_the_targets and count == len(order) else 0
        # In the order of their own rows, a block's bans start with zeros.
        self._targets = np.argsort(self._own.min(axis=1, initial=len(order)), kind="stable")
        self._targets = np.append(order[: self._same], self._targets[self._targets >= self._same])
        self._others = blocks(len(self._targets) - self._same, max(self._gram.step, 2**16 // max(count, 1)))
        self._cross = [np.zeros((count, some.stop - some.start)) for some in self._others]

    def grow(self) -> Iterator[int]:
        """Yields each cut once its columns are in."""
        at_once = int(np.clip(_CELLS_AT_ONCE // len(self._targets), 256, 2048))
        for added in between(self._pool.cohort.numbers.cuts):
            for columns in blocks(added.stop, at_once, added.start) if len(self._rows) else ():
                self._add(columns)
            yield added.stop

    def _add(self, columns: slice) -> None:
        pool, (same, others) = self._pool, np.split(self._targets, [self._same])
        rows = _standard(pool, pool.table, columns, self._rows)
        targets = _standard(pool, pool.cohort.targets, columns, others)
        for which, scores in ((same, rows[:, : self._same]), (others, targets)):
            self.lengths[which] += np.einsum("ij,ij->j", scores, scores)

        def add(cross: Array, some: slice) -> None:
            cross += rows.T @ targets[:, some]

        crossing = [partial(add, *each) for each in zip(self._cross, self._others, strict=True)]
        self._gram.add(rows, crossing)

    def rebuild(self, rows: int, columns: int, penalty: float) -> Array:
        """Each target's r(ρ) from the first `rows` rows, where ρ is `penalty` times their scatter in a column."""
        trace = self._gram.diagonal()[:rows].sum()
        # The second term keeps the factorisation going where the rows are all alike, or far from the cohort.
        ridge = penalty * (trace - self._gram.total(rows) / rows) / columns + 1e-13 * trace + 1e-12
        # A coordinate that all rows share changes nothing when weights sum to 1, and conditions the system.
        shared = trace / rows + 1
        factor = Factor(self._gram, rows, ridge, shared)
        ones, residuals = factor.whiten(np.ones(rows)), np.empty(len(self._targets))

        def bans(own: Array) -> tuple[Array, Array, Array]:
            """Each target's own rows, whitened; their parts along `ones`; and their coupling."""
            banned, (target, sample) = np.zeros((rows, *own.shape)), np.nonzero(own < rows)
            banned[own[target, sample], target, sample] = 1
            factor.whiten(banned.reshape(rows, -1))
            along = np.tensordot(ones, banned, 1)
            return banned, along, _products(banned) - along[:, :, None] * along[:, None, :] / (ones @ ones)

        def measure(targets: Array, cross: Array) -> Array:
            whitened, own = factor.whiten(cross[:rows] + shared), self._own[targets]
            shortfall = (1 - ones @ whitened) / (ones @ ones)
            explained = np.einsum("mt,mt->t", whitened, whitened)
            residual = self.lengths[targets] + shared - explained + shortfall**2 * (ones @ ones)
            if (own < rows).any():
                banned, along, coupling = bans(own)
                weights = np.einsum("mtq,mt->tq", banned, whitened) + shortfall[:, None] * along
                residual += _cost_of_ban(weights, coupling)
            return residual

        def measure_same(index: int, some: slice) -> Array:
            own = self._own[self._targets[some]]
            if not own.size or some.stop > rows:
                return measure(self._targets[some], self._gram.columns(index))
            # A target that is itself a row rebuilds at the cost of taking all weight off that row, less ρ.
            itself = own == np.arange(some.start, some.stop)[:, None]
            return _cost_of_ban(itself.astype(float), bans(own)[2]) - ridge

        pieces = [partial(measure_same, *each) for each in enumerate(self._gram.spans) if self._same]
        for some, cross in zip(self._others, self._cross, strict=True):
            pieces.append(partial(measure, self._targets[self._same :][some], cross))
        residuals[self._targets] = np.concatenate(in_parallel(lambda work: work(), pieces))
        others = rows - (self._own < rows).sum(axis=1)
        return residuals - ridge / np.where(others > 0, others, np.nan)


def _rebuild_by_columns(pool: Pool, cuts: list[int]) -> Iterator[Array]:
    """r(ρ) at each cut, by the columns' scatter matrix, which is the smaller one when rows outnumber columns."""
    count, everyone = pool.table.rows, np.arange(pool.cohort.targets.rows)
    pieces = [np.arange(count)[some] for some in blocks(count, max(_CELLS_AT_ONCE // cuts[-1], 256))]
    sums = [_standard(pool, pool.table, slice(cuts[-1]), rows).sum(axis=1) for rows in pieces]
    mean = np.sum(sums, axis=0) / count

    def centred(table: Table, cut: int, rows: Array) -> Array:
        return _standard(pool, table, slice(cut), rows) - mean[:cut, None]

    scatter = Symmetric(cuts[-1])
    for rows in pieces:
        scatter.add(centred(pool.table, cuts[-1], rows).T)

    def residuals(cut: int, factor: Factor, some: slice) -> Array:
        whitened, own = factor.whiten(centred(pool.cohort.targets, cut, everyone[some])), pool.own_rows[some]
        distance, mine = np.einsum("ct,ct->t", whitened, whitened), own >= 0
        if not mine.any():
            return distance
        if pool.leads_the_targets and own.shape[1] == 1:
            banned = whitened[:, :, None]
        else:
            banned = factor.whiten(centred(pool.table, cut, own.clip(0).ravel())).reshape(cut, *own.shape)
        weights = (np.einsum("ctq,ct->tq", banned, whitened) + 1 / count) * mine
        both, others = mine[:, :, None] & mine[:, None, :], np.maximum(count - mine.sum(axis=1), 1)
        coupling = (np.eye(own.shape[1]) - _products(banned) - 1 / count) * both
        return distance + _cost_of_ban(weights, coupling) + 1 / count - 1 / others

    for cut in cuts:
        ridge = NARROW_RIDGE * scatter.diagonal()[:cut].mean() + 1e-12
        measure = partial(residuals, cut, Factor(scatter, cut, ridge))
        yield ridge * np.concatenate(
            in_parallel(measure, blocks(len(everyone), max(scatter.step, 2**16 // cut)))
        )


def _products(banned: Array) -> Array:
    """For each target, the inner products of its banned rows."""
    return np.einsum("mtq,mtp->tqp", banned, banned)


def _cost_of_ban(weights: Array, coupling: Array) -> Array:
    """What holding some rows' weights at 0 adds to r: weightsᵀ coupling⁻¹ weights, for each target."""
    return np.einsum("tq,tqp,tp->t", weights, np.linalg.pinv(coupling, hermitian=True), weights)
