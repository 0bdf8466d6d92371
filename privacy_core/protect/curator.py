"""The only holder of the records. It answers with OpenDP's noise, and OpenDP refuses to overspend."""

from functools import lru_cache
from importlib.metadata import version
from types import ModuleType
from typing import Any

import numpy as np

from privacy_core.protect.queries import Query
from privacy_core.values import Array

_ONE_PATIENT = 1  # neighbouring cohorts differ by one record, added or removed
_ROUNDING_ROOM = 1 + 1e-9  # OpenDP rounds every loss up


def _opendp() -> ModuleType:
    # On first use, as it is slow to load. Not its prelude, which also imports scikit-learn and polars.
    import opendp.combinators
    import opendp.domains
    import opendp.measurements
    import opendp.measures
    import opendp.metrics
    import opendp.transformations

    # The second lets us state our own queries' sensitivities, which docs/protect.md argues.
    opendp.mod.enable_features("contrib", "honest-but-curious")
    return opendp


def _space() -> tuple[Any, Any]:
    dp = _opendp()
    records = dp.domains.user_domain("Records", lambda records: isinstance(records, np.ndarray))
    return records, dp.metrics.symmetric_distance()


def _compositor(space: tuple[Any, Any], rho: float, shares: tuple[float, ...]) -> Any:
    dp = _opendp()
    return dp.combinators.make_adaptive_composition(
        *space,
        dp.measures.zero_concentrated_divergence(),
        d_in=_ONE_PATIENT,
        d_mids=[rho * share for share in shares],
    )


@lru_cache(maxsize=32)
def _affordable_rho(epsilon: float, delta: float, shares: tuple[float, ...]) -> float:
    """The largest ρ whose composed queries OpenDP finds to be within (ε, δ)."""
    dp, space = _opendp(), _space()

    def is_affordable(rho: float) -> bool:
        curve = dp.combinators.make_zCDP_to_approxDP(_compositor(space, rho, shares))
        return dp.combinators.make_fix_delta(curve, delta).map(_ONE_PATIENT)[0] <= epsilon

    return dp.mod.binary_search(is_affordable, bounds=(1e-12, epsilon + 1.0))


class Curator:
    """Answers one query for each of `shares`, in order. Together they are (ε, δ)-differentially private."""

    def __init__(self, records: Array, epsilon: float, delta: float, shares: tuple[float, ...]) -> None:
        self._dp, self._space = _opendp(), _space()
        rho = _affordable_rho(epsilon, delta, shares)
        compositor = _compositor(self._space, rho, shares)
        self.rho: float = compositor.map(_ONE_PATIENT)
        self.library = f"OpenDP {version('opendp')}"
        self._left = [rho * share for share in shares]
        self._answer = compositor(records)

    def noise_for(self, sensitivity: float) -> float:
        """The standard deviation of the noise that the next query gets."""
        return sensitivity / np.sqrt(2 * self._left[0]) * _ROUNDING_ROOM

    def ask(self, query: Query) -> tuple[Array, float]:
        """The noisy answer, and the standard deviation of its noise."""
        dp, noise = self._dp, self.noise_for(query.sensitivity)
        exact = dp.transformations.make_user_transformation(
            *self._space,
            dp.domains.vector_domain(dp.domains.atom_domain(T="i64")),
            dp.metrics.l2_distance(T=float),
            function=query.compute,
            stability_map=lambda patients: patients * query.sensitivity,
        )
        answer = self._answer(exact >> dp.measurements.then_gaussian(float(noise)))
        del self._left[0]
        return np.array(answer, dtype=np.float64), noise
