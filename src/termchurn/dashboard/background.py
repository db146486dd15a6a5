"""Works out what takes longer than a page should wait, once for all visitors, and keeps the answer."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, Generic, TypeVar

from termchurn.dashboard.served import Served
from termchurn.errors import TransientError
from termchurn.sandbox import Step, pool

Result = TypeVar("Result")

KEPT_ANSWERS = 64
# Fewer than the sandboxes that answer, so that pages always have some.
AT_ONCE = 2
# A comparison takes as long as the store is large, so it gets this many times a request's seconds.
TIME_FACTOR = 30
# A page that waits asks again each second.
SECONDS_UNTIL_ABANDONED = 5

_WAITING = Step("Waiting for other work", 0, 1)


class _Job(Generic[Result]):
    def __init__(self, store: Served, work: Callable[[Served], Result]) -> None:
        self.answer: Future[Result] = Future()
        self.wanted_at = time.monotonic()
        self.allowance = pool.Allowance(
            store.allowance.seconds * TIME_FACTOR,
            store.allowance.memory,
            lambda: time.monotonic() - self.wanted_at < SECONDS_UNTIL_ABANDONED,
        )
        # Not a pool's thread, which would keep the server from stopping.
        threading.Thread(target=self._do, args=(Served(store.documents, self.allowance), work), daemon=True).start()

    @property
    def is_answering(self) -> bool:
        return not self.answer.done() and not self.allowance.needs_to_build

    def _do(self, store: Served, work: Callable[[Served], Result]) -> None:
        try:
            self.answer.set_result(work(store))
        except Exception as problem:
            self.answer.set_exception(problem)


_jobs: OrderedDict[Hashable, _Job[Any]] = OrderedDict()
_lock = threading.Lock()


def outcome(key: Hashable, store: Served, work: Callable[[Served], Result], patience: float) -> Result | Step:
    """What the work gives, if it has come within so many seconds, and otherwise how far it is."""
    with _lock:
        if key not in _jobs:
            finished = [old for old, job in _jobs.items() if job.answer.done()]
            if sum(job.is_answering for job in _jobs.values()) >= AT_ONCE or len(_jobs) - len(finished) >= KEPT_ANSWERS:
                return _WAITING
            for old in finished[:-KEPT_ANSWERS]:
                del _jobs[old]
            _jobs[key] = _Job(store, work)
        job = _jobs[key]
        _jobs.move_to_end(key)
    job.wanted_at = time.monotonic() + patience
    if not wait([job.answer], patience).done:
        return job.allowance.step or Step("Working", 0, 1)
    if job.answer.exception():
        with _lock:
            _jobs.pop(key, None)
    return _WAITING if isinstance(job.answer.exception(), TransientError) else job.answer.result()
