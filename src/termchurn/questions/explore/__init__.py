"""Explore the store."""
