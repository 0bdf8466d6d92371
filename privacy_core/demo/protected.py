"""The demo's protected release. Its noise has no seed, so it differs from one start to the next."""

from typing import Any

import pandas as pd

from privacy_core.demo.population import PROGRAMMES, SUBTYPES
from privacy_core.protect.ledger import LedgerStore
from privacy_core.protect.records import read_cohort
from privacy_core.protect.release import Protected, spend

PROTECTED = "Protected release"
DESCRIPTION = (
    "Learns a few clinical columns and a panel of genes through noise that is proven to limit what anyone can "
    "find out about one patient (differential privacy)."
)
EPSILON = 3
PANEL = tuple(gene for genes in [*PROGRAMMES.values()][:4] for gene in genes.split()[:3])
DOMAIN: dict[str, dict[str, Any]] = {
    "age": {"range": [18, 100]},
    "subtype": {"categories": list(SUBTYPES)},
    "relapse": {"categories": ["No", "Yes"]},
    "survival_months": {"range": [0, 180]},
    **{gene: {"range": [0, 20]} for gene in PANEL},
}


def protected_release(real: pd.DataFrame) -> Protected:
    """With a ledger of its own, in memory. The simulated cohort's size is public, so it has as many rows."""
    return spend(read_cohort(real, DOMAIN), LedgerStore(), EPSILON, rows=len(real), domain_is_public=True)
