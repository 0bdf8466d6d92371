"""Trial runs: the generator is trained again without each part of the cohort, so everyone is an outsider once."""
