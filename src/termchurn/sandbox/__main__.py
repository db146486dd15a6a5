"""A sandbox: it answers its pool's calls, one at a time, until the pool closes the connection."""

import importlib
import pickle
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from termchurn import errors, sandbox
from termchurn.sandbox.messages import Call, Raised, Returned

# The process that asked holds a result whole.
RESULT_BYTES = 128_000_000


def _answer(call: Call, pool: Connection) -> Returned | Raised:
    limits = sandbox.limits = sandbox.Limits(call.seconds, call.memory, call.may_build, pool.send)
    try:
        work = pickle.loads(call.work)
        limits.set_alarm()
        # This starts the pool's clock, which leaves out the imports that unpickling caused.
        pool.send(None)
        if len(result := pickle.dumps(work())) > RESULT_BYTES:
            raise errors.UsageError(f"The answer is over the limit of {RESULT_BYTES // 10**6} MB. Ask for less.")
        return Returned(result)
    except errors.TermchurnError as problem:
        # A subclass may take other arguments than its message, and so fail to unpickle.
        kind = next(kind for kind in type(problem).__mro__ if kind.__module__ == errors.__name__)
        return Raised(kind(str(problem)), limits.needs_to_build)
    except Exception:
        return Raised(RuntimeError(traceback.format_exc()), limits.needs_to_build)
    finally:
        signal.alarm(0)


def _serve(descriptor: str, temporary_folder: str, module: str) -> None:
    # A background job inherits SIGINT as ignored, and the pool interrupts a build with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt), Connection(int(descriptor)) as pool:
        importlib.import_module(module)
        while True:
            pool.send(_answer(pool.recv(), pool))
    shutil.rmtree(temporary_folder, ignore_errors=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
