"""Exact context entropy and tf·idf rankings of n-grams, for corpora of any size."""

import importlib
from typing import TYPE_CHECKING, Any

from termchurn.errors import InputError, TermchurnError, TransientError, UsageError

if TYPE_CHECKING:
    from termchurn.api import run
    from termchurn.inputs.gathering import documents
    from termchurn.store import Store

__version__ = "0.1.0"
__all__ = ["InputError", "Store", "TermchurnError", "TransientError", "UsageError", "documents", "run"]

# Imported on first use, since the command line and every rank import this package too.
_MODULES = {"run": "api", "documents": "inputs.gathering", "Store": "store"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'termchurn' has no attribute {name!r}")
    return getattr(importlib.import_module(f"termchurn.{_MODULES[name]}"), name)
