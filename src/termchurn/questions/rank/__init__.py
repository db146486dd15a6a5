"""Rank words and phrases."""
