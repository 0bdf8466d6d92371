"""Cohorts with their public domains, and the product's usefulness of a release made from one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from privacy_core.demo import protected
from privacy_core.demo.population import simulate_patients
from privacy_core.settings import Settings
from privacy_core.study.build import build_study
from privacy_core.usefulness.fidelity import measure_fidelity

Entries = dict[str, dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Case:
    real: pd.DataFrame
    clinical: Entries
    genes: Entries

    @property
    def domain(self) -> Entries:
        return self.clinical | self.genes

    def usefulness(self, release: pd.DataFrame) -> float:
        settings, real = Settings(), self.real[list(self.domain)]
        study = build_study(real, [("", "release", release)], clinical=list(self.clinical), settings=settings)
        return measure_fidelity(study, study.releases[0], settings).overall or 0.0


def ovarian(data: Path, genes: int, patients: int | None = None) -> Case:
    """The first genes of the file, which are in alphabetical order."""
    real = pd.read_csv(data / "ovarian" / "real.csv")
    clinical: Entries = {
        "t.event": {"range": [0, 7_300]},
        "event": {"categories": [0, 1]},
        "group": {"categories": [4, 9, 13, 16]},
        "debulk": {"categories": [0, 1]},
    }
    panel: Entries = {gene: {"range": [-5, 5]} for gene in real.columns[5 : 5 + genes]}
    return Case(real.sample(patients or len(real), random_state=0), clinical, panel)


def simulated(genes: int, patients: int) -> Case:
    """A random panel of the demo's population, in the wide range 0 to 20."""
    random = np.random.default_rng(0)
    real = simulate_patients(patients, max(genes, 500), random)
    clinical = {name: entry for name, entry in protected.DOMAIN.items() if name not in protected.PANEL}
    panel = random.permutation(real.columns[-max(genes, 500) :])[:genes]
    return Case(real, clinical, {str(gene): {"range": [0, 20]} for gene in panel})
