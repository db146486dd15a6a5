"""MPI messages in bounded chunks, and waiting that leaves the core to others: MPI's own blocking calls spin."""

import io
import os
import pickle
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI

from termchurn.compute.metrics import Metrics

MANAGER, FIRST_WORKER = 0, 1
OBJECT_TAG, ARRAY_TAG, STEAL_REQUEST_TAG, STEAL_REPLY_TAG = range(1, 5)
LONGEST_NAP_SECONDS = 0.005


def wait_until(is_ready: Callable[[], Any], longest_nap: float = LONGEST_NAP_SECONDS) -> None:
    """Nap for a twentieth of the time waited so far, so that short waits stay short and long ones cost nothing.

    `longest_nap` holds until it is a five-hundredth of the wait.
    """
    started = time.perf_counter()
    while not is_ready():
        waited = time.perf_counter() - started
        time.sleep(min(waited / 20, max(longest_nap, waited / 500)))


def _finish(requests: list[MPI.Request]) -> None:
    """Data moves only while both sides poll, so once both are there, neither naps."""
    while not MPI.Request.Testall(requests):
        os.sched_yield()


class Channel:
    def __init__(self, comm: MPI.Comm, metrics: Metrics, message_bytes: int) -> None:
        self.comm = comm
        self.rank, self.size = comm.rank, comm.size
        self.metrics = metrics
        self.message_bytes = message_bytes

    def chunks(self, data: Any) -> list[memoryview]:
        view = np.frombuffer(data, np.uint8).data
        return [view[at : at + self.message_bytes] for at in range(0, len(view), self.message_bytes)]

    def send(self, message: Any, to: int) -> None:
        """Send any object. Pickle passes large buffers straight through, so neither side holds a second copy."""
        # The empty message completes when the receiver has come for the rest.
        wait_until(self.comm.Issend(b"", to, OBJECT_TAG).Test)
        pickle.dump(message, _Sender(self, to), protocol=5)

    def next_sender(self, source: int = MPI.ANY_SOURCE, longest_nap: float = LONGEST_NAP_SECONDS) -> int:
        status = MPI.Status()
        wait_until(lambda: self.comm.Iprobe(source, OBJECT_TAG, status), longest_nap)
        return status.source

    def receive(self, source: int) -> Any:
        self.comm.Recv(bytearray(), self.next_sender(source), OBJECT_TAG)
        return pickle.load(_Receiver(self.comm, source))

    def swap(self, outgoing: np.ndarray, to: int, incoming: np.ndarray, source: int, may_wait: bool = False) -> None:
        """Send one contiguous array while another, of known size, arrives."""
        if to == self.rank:
            incoming[...] = outgoing
            return
        requests = [self.comm.Irecv(chunk, source, ARRAY_TAG) for chunk in self.chunks(incoming)]
        requests += [self.comm.Isend(chunk, to, ARRAY_TAG) for chunk in self.chunks(outgoing)]
        self.metrics.bytes_exchanged += outgoing.nbytes
        if may_wait:
            wait_until(lambda: MPI.Request.Testall(requests))
        else:
            _finish(requests)


class _Sender:
    def __init__(self, channel: Channel, to: int) -> None:
        self.channel, self.to = channel, to

    def write(self, data: Any) -> None:
        for chunk in self.channel.chunks(data):
            _finish([self.channel.comm.Isend(chunk, self.to, OBJECT_TAG)])
            self.channel.metrics.bytes_exchanged += len(chunk)


class _Receiver(io.RawIOBase):
    """The messages from one rank, as the file that pickle reads."""

    def __init__(self, comm: MPI.Comm, source: int) -> None:
        self.comm, self.source = comm, source
        self.unread = memoryview(b"")

    def readinto(self, buffer: Any) -> int:
        wanted = memoryview(buffer)
        while wanted:
            if self.unread:
                size = min(len(wanted), len(self.unread))
                wanted[:size] = self.unread[:size]
                wanted, self.unread = wanted[size:], self.unread[size:]
                continue
            status = MPI.Status()
            while not self.comm.Iprobe(self.source, OBJECT_TAG, status):
                os.sched_yield()
            if status.count <= len(wanted):
                target, wanted = wanted[: status.count], wanted[status.count :]
            else:
                target = self.unread = memoryview(bytearray(status.count))
            _finish([self.comm.Irecv(target, self.source, OBJECT_TAG)])
        return len(buffer)
