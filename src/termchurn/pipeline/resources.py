"""How much of this machine a run may use, within its CPU affinity and its cgroups' limits."""

import math
import os
import re
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from termchurn.errors import UsageError

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
KERNEL_COUNTERS = Path("/proc/vmstat")
SHARED_MEMORY = Path("/dev/shm")

# What the bundled MPICH was seen to take: by itself, and with the UCX transports that it picks under other launchers.
SHARED_BYTES_PER_RANK = 1_100_000
UCX_SHARED_BYTES_PER_RANK = 5_500_000
# The local launcher keeps three pipes to each rank.
FILES_PER_RANK, SPARE_FILES = 3, 16


def usable_cores() -> int:
    cores = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _cgroups("cpu"):
        version_2 = _numbers(group / "cpu.max")
        version_1 = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        cores += [math.ceil(quota[0] / quota[1]) for quota in (version_2, version_1) if len(quota) == 2]
    return min(cores)


def available_memory() -> int:
    """A cgroup's whole limit counts, since much of what it is charged for is page cache that it can drop."""
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = [limit for group in _cgroups("memory") for name in names for limit in _numbers(group / name)]
    return min([psutil.virtual_memory().available, *limits])


def make_room_for(ranks: int) -> None:
    """Refuse more ranks than this host can start. They would crash without shared memory, and hang without files."""
    if shortage := shared_memory_shortage(ranks * SHARED_BYTES_PER_RANK):
        raise UsageError(shortage)
    files = ranks * FILES_PER_RANK + SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < files:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
        except (ValueError, OSError):
            raise UsageError(
                f"{ranks - 1} workers need {files} open files, and the limit is {hard}. "
                "Raise `ulimit -n`, or give fewer --workers."
            ) from None


def shared_memory_shortage(needed: int) -> str | None:
    if not SHARED_MEMORY.is_dir():
        return None
    usage = shutil.disk_usage(SHARED_MEMORY)
    # A file system with no limit has a size of 0.
    if not usage.total or usage.free >= needed:
        return None
    return (
        f"{SHARED_MEMORY} has {usage.free // 10**6} MB free, and these ranks need {math.ceil(needed / 10**6)} MB "
        "on one host. Enlarge it (in Docker, with --shm-size), or give fewer --workers."
    )


def out_of_memory_kills() -> int:
    """How many processes Linux has killed for lack of memory, in the machine or in a cgroup."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", KERNEL_COUNTERS.read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def _cgroups(controller: str) -> list[Path]:
    """The folders of this process's cgroup and of those above it, in either version's layout."""
    folders = []
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                folders += [CGROUPS / controllers / path for path in (group, *group.parents)]
    return folders


def _numbers(path: Path) -> list[int]:
    """No limit is written `max` or `-1`, and gives no number."""
    try:
        return [int(word) for word in path.read_text().split() if word.isdecimal()]
    except OSError:
        return []
