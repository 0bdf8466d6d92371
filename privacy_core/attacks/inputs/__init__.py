"""What every attack is given: a `Cohort` of targets, a `Pool` of rows to search, and the `Encounter` of the two."""
