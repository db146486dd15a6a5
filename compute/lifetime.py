"""How processes begin and end: they load quickly, and no rank outlives the run that started it."""

import ctypes
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PR_SET_PDEATHSIG = 1


@contextmanager
def loading() -> Iterator[None]:
    """For imports, in a process of termchurn's own. The collector would visit their lasting objects again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def end_with_launcher() -> None:
    """End without a traceback when the launcher interrupts this rank and, on Linux, also when it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
