"""Compare and follow over time."""
