"""Whether a holdout can serve as the reference. One that is unlike the cohort would fake a leak, or hide one."""
