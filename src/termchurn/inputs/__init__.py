"""Finds and opens files, whether they are local or remote, plain or compressed."""
