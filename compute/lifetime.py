"""Keeps ranks from outliving the run that started them."""

import ctypes
import signal
import sys

PR_SET_PDEATHSIG = 1

# Looked up now, since a child must do as little as it can between fork and exec.
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def end_with_parent() -> None:
    """Have Linux terminate this process when its parent ends, even by SIGKILL. Elsewhere, do nothing."""
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
