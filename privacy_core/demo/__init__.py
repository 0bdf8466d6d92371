"""A simulated cohort and small generators, for the demo, the validation and the benchmarks."""
