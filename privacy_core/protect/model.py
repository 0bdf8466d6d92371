"""Spends the budget on a model of the cohort. The model may be published, and drawn from at no further cost."""

from collections.abc import Callable
from dataclasses import dataclass

from privacy_core.protect import queries
from privacy_core.protect.curator import Curator
from privacy_core.protect.dependence import Dependence, measure_dependence
from privacy_core.protect.domain import Domain
from privacy_core.protect.margins import Margin, measure_margins
from privacy_core.values import Array

# Of ρ: the number of patients, the three rounds of histograms, and the second moment.
SHARES = (0.02, 0.1, 0.1, 0.13, 0.65)


@dataclass(frozen=True, eq=False)
class NoisyModel:
    patients: float
    margins: dict[str, Margin]
    dependence: Dependence
    rho: float
    library: str


def fit_model(
    records: Array, domain: Domain, epsilon: float, delta: float, progress: Callable[[float, str], None]
) -> NoisyModel:
    """The records go to the curator and nowhere else."""
    curator = Curator(records, epsilon, delta, SHARES)
    patients = max(float(curator.ask(queries.count())[0][0]), 1)
    progress(0.1, "Measuring each column, with noise")
    margins = measure_margins(curator, list(domain.values()), patients)
    progress(0.4, "Measuring how the columns go together, with noise")
    dependence = measure_dependence(curator, margins, patients)
    return NoisyModel(
        patients, dict(zip(domain, margins, strict=True)), dependence, curator.rho, curator.library
    )
