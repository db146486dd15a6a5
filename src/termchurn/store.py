"""Queries over a store."""

import os


class Store:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path
