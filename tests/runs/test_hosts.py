"""Three hosts on one machine, as network namespaces, each with a scratch folder that only it can see."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from counting_check import TINY_BOUNDS, assert_store_is_right
from running import TERMCHURN, query

HOSTS = (1, 2, 3)

# mpiexec calls this in place of rsh, with its own flags, an address and a command.
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
host={prefix}${{1##*.}}
shift
exec ip netns exec "$host" unshare --uts --ipc --mount sh -c \\
    "hostname $host && mount -t tmpfs tmpfs /dev/shm && mount -t tmpfs tmpfs {scratch} && exec $*"
"""


@pytest.fixture
def prefix():
    """Hosts `prefix`1 to 3 at 10.77.0.1 to 3, on a bridge in a namespace of its own."""
    prefix = f"tc{os.getpid()}h"

    def ip(command):
        return subprocess.run(["ip", *command.split()], capture_output=True).returncode == 0

    if not shutil.which("ip") or not ip(f"netns add {prefix}0"):
        pytest.skip("cannot make network namespaces here")
    commands = [f"-n {prefix}0 link add bridge0 up type bridge"]
    for host in HOSTS:
        commands += [
            f"netns add {prefix}{host}",
            f"-n {prefix}0 link add port{host} up master bridge0 type veth peer name eth0 netns {prefix}{host}",
            f"-n {prefix}{host} address add 10.77.0.{host}/24 dev eth0",
            f"-n {prefix}{host} link set eth0 up",
            f"-n {prefix}{host} link set lo up",
        ]
    try:
        assert all(map(ip, commands))
        yield prefix
    finally:
        for host in (0, *HOSTS):
            ip(f"netns delete {prefix}{host}")


def test_three_hosts_with_scratch_of_their_own(prefix, tmp_path, corpus, documents, store, set_bounds):
    scratch, shell, hosts = tmp_path / "scratch", tmp_path / "remote-shell", tmp_path / "hosts"
    scratch.mkdir()
    shell.write_text(REMOTE_SHELL.format(prefix=prefix, scratch=scratch))
    shell.chmod(0o755)
    hosts.write_text("".join(f"10.77.0.{host}:2\n" for host in HOSTS))
    mpiexec = Path(sys.executable).with_name("mpiexec")
    launcher = shlex.join(
        map(str, [mpiexec, "-f", hosts, "-launcher", "rsh", "-launcher-exec", shell, "-iface", "eth0"])
    )
    set_bounds(**TINY_BOUNDS | {"message_bytes": 2000})

    flags = ["--store", store, "--scratch", scratch, "--launcher", launcher, "--workers", "5", "--memory", "600MB"]
    command = [*TERMCHURN, "run", corpus, *flags, "--no-prefect", "--stoplist", "none", "--repeats", "5"]
    done = subprocess.run(
        [shell, "10.77.0.1", shlex.join(map(str, command))], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr

    assert_store_is_right(store, documents, {"stoplist": ["none"], "repeats": 5})
    used = "SELECT host FROM run_ranks GROUP BY host HAVING sum(bytes_spilled) > 0 AND sum(bytes_exchanged) > 0"
    assert sorted(query(store, used)) == [(f"{prefix}{host}",) for host in HOSTS]
    assert list(scratch.iterdir()) == []
