"""Writes the training tables for trial runs, and runs a generator on them."""

from privacy_core.trials.running import TrialFailed, run_trials

__all__ = ["TrialFailed", "run_trials"]
