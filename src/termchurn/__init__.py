"""Exact context entropy and tf·idf rankings of n-grams, for corpora of any size."""

__version__ = "0.1.0"
