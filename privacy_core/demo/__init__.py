"""A simulated cohort and small generators, for the demo, the validation and the benchmarks."""

from privacy_core.demo.generators import (
    fresh_patients,
    gaussian_copula,
    matched_means,
    neighbour_blend,
    noisy_copy,
)
from privacy_core.demo.population import CLINICAL, simulate_patients
from privacy_core.demo.tables import DemoTables, demo_tables

__all__ = [
    "CLINICAL",
    "DemoTables",
    "demo_tables",
    "fresh_patients",
    "gaussian_copula",
    "matched_means",
    "neighbour_blend",
    "noisy_copy",
    "simulate_patients",
]
