"""Runs calls in sandboxes, and ends a sandbox whose call passes its limits or is no longer wanted."""

import atexit
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import Pipe
from typing import TypeVar

import psutil

from termchurn import sandbox
from termchurn.errors import TermchurnError, TransientError, UsageError
from termchurn.sandbox import Step
from termchurn.sandbox.messages import Call, Raised, Returned

Result = TypeVar("Result")

SECONDS = 10
MEMORY_BYTES = 10**9

# A call that turns out to need a build is made again in a queue of its own, so that quick ones need not wait for it.
ANSWERING, BUILDING = 4, 2
SECONDS_TO_WAIT = 60
SECONDS_BETWEEN_CHECKS = 0.02
# A quick call may finish though nobody wants it, since its warm sandbox is worth more.
SECONDS_TO_FINISH = 0.5
SECONDS_TO_TIDY = 3

_CORES = os.cpu_count() or 1


@dataclass
class Allowance:
    """What the calls of one request may use. They share the seconds. `step` is that of a build, while there is one."""

    seconds: float = SECONDS
    memory: int = MEMORY_BYTES
    is_wanted: Callable[[], bool] = lambda: True
    spent_seconds: float = 0
    needs_to_build: bool = False
    step: Step | None = None

    def require_wanted(self) -> None:
        if not self.is_wanted():
            raise TransientError("Nobody is waiting for the answer.")

    def spend(self, seconds: float, grown_bytes: int) -> None:
        self.spent_seconds += seconds
        if self.spent_seconds > self.seconds:
            raise UsageError(f"The query was stopped at the limit of {self.seconds:g} seconds. Ask for less.")
        if grown_bytes > self.memory:
            raise sandbox.out_of_memory(self.memory)


class _Sandbox:
    def __init__(self, module: str) -> None:
        """It imports `module` at once, to be ready for its first call."""
        self._connection, theirs = Pipe()
        self._folder = tempfile.mkdtemp(prefix="termchurn-")
        with theirs:
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", sandbox.__name__, str(theirs.fileno()), self._folder, module],
                env=os.environ | {"TMPDIR": self._folder, "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        """Mapped files are left out, since the system can take their pages back."""
        with suppress(psutil.NoSuchProcess):
            used = self._process.memory_info()
            return int(used.rss - getattr(used, "shared", 0))
        return 0

    @property
    def cpu_seconds(self) -> float:
        with suppress(psutil.NoSuchProcess):
            return float(sum(self._process.cpu_times()[:2]))
        return 0

    def answer(self, call: Call, allowance: Allowance) -> Returned | Raised:
        """It sends None when it begins and when a build ends. The limits hold from then until its next message."""
        self._connection.send(call)
        may_be_ended = time.monotonic() + SECONDS_TO_FINISH
        is_limited, memory_before = False, 0
        while True:
            since, cpu_before = time.monotonic(), self.cpu_seconds
            has_message = self._connection.poll(SECONDS_BETWEEN_CHECKS)
            if is_limited:
                seconds = _charged(time.monotonic() - since, self.cpu_seconds - cpu_before)
                allowance.spend(seconds, self.memory - memory_before)
            if since > may_be_ended:
                allowance.require_wanted()
            if has_message:
                if isinstance(message := self._connection.recv(), Returned | Raised):
                    return message
                allowance.step, is_limited, memory_before = message, message is None, self.memory

    def end(self, gently: bool = False) -> None:
        """A build is first given time to end its ranks, and to remove its files."""
        self._connection.close()
        for number in (signal.SIGINT, signal.SIGKILL) if gently else (signal.SIGKILL,):
            if self.is_alive:
                with suppress(ProcessLookupError, psutil.TimeoutExpired):
                    os.killpg(self._process.pid, number)
                    self._process.wait(SECONDS_TO_TIDY)
        shutil.rmtree(self._folder, ignore_errors=True)


class _Pool:
    def __init__(self) -> None:
        self._idle: list[_Sandbox] = []
        self._lock = threading.Lock()
        self._answering, self._building = threading.Semaphore(ANSWERING), threading.Semaphore(BUILDING)

    def call(self, work: partial[Result], allowance: Allowance) -> Result:
        call, module = Call(pickle.dumps(work), allowance.seconds, allowance.memory, False), work.func.__module__
        with _turn(self._answering, allowance):
            reply = self._answer(call, module, allowance)
        if isinstance(reply, Raised) and reply.needs_to_build:
            allowance.needs_to_build = True
            with _turn(self._building, allowance):
                reply = self._answer(call._replace(may_build=True), module, allowance)
        if isinstance(reply, Raised):
            raise reply.problem
        return pickle.loads(reply.pickled)

    def prepare(self, module: str) -> None:
        """Starting a sandbox takes longer than most calls do, so one is kept ready."""
        with self._lock:
            if not self._idle:
                self._idle.append(_Sandbox(module))

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def _answer(self, call: Call, module: str, allowance: Allowance) -> Returned | Raised:
        box, reply = self._take(module), None
        try:
            reply = box.answer(call, allowance)
        except (EOFError, ConnectionError):
            raise TermchurnError("The process that was answering has crashed. The store may be damaged.") from None
        finally:
            if reply and box.memory < allowance.memory:
                self._put_back(box)
            else:
                box.end(gently=bool(allowance.step))
            allowance.step = None
        return reply

    def _take(self, module: str) -> _Sandbox:
        """The one that was last used, whose caches are the warmest."""
        with self._lock:
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().end()
            box = self._idle.pop() if self._idle else _Sandbox(module)
        self.prepare(module)
        return box

    def _put_back(self, box: _Sandbox) -> None:
        with self._lock:
            self._idle.append(box)
            if len(self._idle) > ANSWERING + 1:
                self._idle.pop(0).end()


def _charged(seconds: float, cpu_seconds: float) -> float:
    """All the time that has passed, unless an overloaded machine has kept the sandbox waiting for a core."""
    overload = os.getloadavg()[0] / (2 * _CORES)
    return max(min(seconds, cpu_seconds), seconds / min(max(overload, 1), sandbox.MOST_SLOWING))


@contextmanager
def _turn(places: threading.Semaphore, allowance: Allowance) -> Iterator[None]:
    deadline = time.monotonic() + SECONDS_TO_WAIT
    allowance.require_wanted()
    while not places.acquire(timeout=SECONDS_TO_FINISH):
        allowance.require_wanted()
        if time.monotonic() > deadline:
            raise TransientError("The server is busy. Try again in a moment.")
    try:
        yield
    finally:
        places.release()


_pool = _Pool()
atexit.register(_pool.close)
# A forked process must not share its parent's sandboxes.
os.register_at_fork(after_in_child=lambda: _Pool.__init__(_pool))

prepare = _pool.prepare


def call(work: partial[Result], allowance: Allowance) -> Result:
    """What `work()` gives in a sandbox. Both must pickle. Within a sandbox, it is simply called."""
    return work() if sandbox.limits else _pool.call(work, allowance)
