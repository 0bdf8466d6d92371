"""Who counts as an outsider: a holdout, trial runs or peers. Each has its review, which gives a `Reference`."""
