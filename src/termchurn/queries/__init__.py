"""The queries that `Store` and the command line share. Each takes a `Snapshot` and gives `Rows`.

What `top`, `entropy` and `sql` use imports no Polars, NumPy or Arrow, so that those commands answer at once.
"""
