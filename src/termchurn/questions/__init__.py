"""The questions that a store answers. catalog.py lists them, and docs/architecture.md says how to add one.

What `top`, `entropy` and `sql` use imports no Polars, NumPy or Arrow, so that those commands answer at once.
"""
