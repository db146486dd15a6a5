"""How much of this machine a run may use, within its CPU affinity and its cgroups' limits."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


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
