"""Counts n-grams, neighbours, phrases, groups and repeated passages, exactly and within a worker's memory."""
