"""Three hosts on one machine, as network namespaces. Nothing that listens on them can be reached from outside."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

NUMBERS = (1, 2, 3)

# Launchers call this in place of ssh, with their own flags, a host and a command. Like ssh, it passes on no variable.
# Each host has its own name, shared memory and scratch folder.
REMOTE_SHELL = """#!/bin/sh
echo "$*" >> {folder}/commands
while [ "${{1#-}}" != "$1" ]; do shift; done
host={prefix}${{1##*[.h]}}
shift
exec env -i PATH="$PATH" HOME={folder} ip netns exec "$host" unshare --uts --ipc --mount sh -c "hostname $host \\
    && mount --bind {folder}/etc-hosts /etc/hosts && mount -t tmpfs tmpfs /dev/shm \\
    && mount -t tmpfs tmpfs {folder}/scratch && eval \\"\\$0\\"" "$*"
"""


def require(is_there, what):
    """.ci/run installs everything, so there a skip would hide a fault."""
    if not is_there:
        (pytest.fail if os.environ.get("REQUIRE_CLUSTER_TESTS") else pytest.skip)(f"needs {what}")


class Hosts:
    def __init__(self, folder):
        self.folder, self.scratch, self.shell = folder, folder / "scratch", folder / "remote-shell"
        self._prefix = f"tc{os.getpid()}h"
        self.names = [f"{self._prefix}{number}" for number in NUMBERS]
        self.scratch.mkdir()
        self.shell.write_text(REMOTE_SHELL.format(prefix=self._prefix, folder=folder))
        self.shell.chmod(0o755)
        addresses = [f"10.77.0.{number} {name}\n" for number, name in zip(NUMBERS, self.names, strict=True)]
        (folder / "etc-hosts").write_text("".join(["127.0.0.1 localhost\n", *addresses]))

    @contextmanager
    def connected(self):
        """The hosts are on a bridge, in a namespace of its own."""
        switch = f"{self._prefix}0"
        require(shutil.which("ip") and _ip(f"netns add {switch}").returncode == 0, "network namespaces, and so root")
        try:
            _ip(f"-n {switch} link add bridge0 up type bridge", check=True)
            for number, name in zip(NUMBERS, self.names, strict=True):
                for command in (
                    f"netns add {name}",
                    f"-n {switch} link add port{number} up master bridge0 type veth peer name eth0 netns {name}",
                    f"-n {name} address add 10.77.0.{number}/24 dev eth0",
                    f"-n {name} link set eth0 up",
                    f"-n {name} link set lo up",
                ):
                    _ip(command, check=True)
            yield self
        finally:
            for name in (*self.names, switch):
                for pid in _ip(f"netns pids {name}").stdout.split():
                    with suppress(ProcessLookupError):
                        os.kill(int(pid), signal.SIGKILL)
                _ip(f"netns delete {name}")

    def command_on(self, name, command, **variables):
        """The variables go through a file, so that `commands()` shows only what a launcher adds."""
        kept = {key: value for key, value in os.environ.items() if key.startswith(("TERMCHURN_", "XDG_", "HOME"))}
        script = self.folder / f"script-{os.urandom(4).hex()}"
        exports = [f"export {key}={shlex.quote(str(value))}\n" for key, value in (kept | variables).items()]
        script.write_text("".join([*exports, f"cd {self.folder}\n", f"exec {shlex.join(map(str, command))}\n"]))
        return [self.shell, name, f"exec sh {script}"]

    def run(self, command, status=0, **variables):
        """Run a command on the first host, and return all that it printed."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
        done = subprocess.run(self.command_on(self.names[0], command, **variables), stdin=subprocess.DEVNULL, **options)
        assert done.returncode == status, done.stdout
        return done.stdout

    def commands(self):
        """Everything that the remote shell was asked to run."""
        return (self.folder / "commands").read_text()


def _ip(command, **options):
    return subprocess.run(["ip", *command.split()], capture_output=True, text=True, **options)
