"""Audit and clean."""
