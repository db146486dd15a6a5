"""What a pool and its sandboxes send each other, besides the steps of a build."""

from typing import NamedTuple


class Call(NamedTuple):
    """`work` is a pickled function of no arguments."""

    work: bytes
    seconds: float
    memory: int
    may_build: bool


class Returned(NamedTuple):
    pickled: bytes


class Raised(NamedTuple):
    problem: Exception
    needs_to_build: bool
