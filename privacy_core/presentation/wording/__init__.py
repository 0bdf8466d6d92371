"""What is said about a result, in the same words wherever it is shown."""
