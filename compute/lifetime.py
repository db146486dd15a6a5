"""How processes begin and end: they load quickly, and no rank outlives the run that started it."""

import ctypes
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PR_SET_PDEATHSIG = 1

# Looked up now, since a child must do as little as it can between fork and exec.
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


@contextmanager
def loading() -> Iterator[None]:
    """For imports, in a process of termchurn's own. The collector would visit their lasting objects again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def end_with_parent() -> None:
    """Have Linux terminate this process when its parent ends, even by SIGKILL. Elsewhere, do nothing."""
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
