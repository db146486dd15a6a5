"""Which user of this machine is at the other end of a connection on loopback. Linux lists that for every socket."""

import ipaddress
import os
import struct
from contextlib import suppress
from pathlib import Path

SOCKETS = Path("/proc/net/tcp")

Address = tuple[str, int]


def is_owner_or_root(client: Address, server: Address) -> bool:
    # Some clients, such as Java's, reach an IPv4 address through an IPv6 socket.
    for table, prefix in ((SOCKETS, ""), (SOCKETS.with_name("tcp6"), "::ffff:")):
        ends = f" {_listed(prefix, client)} {_listed(prefix, server)} "
        with suppress(OSError), table.open() as lines:
            for columns in (line.split() for line in lines if ends in line):
                # A socket that its process has closed has no inode, and is listed as root's.
                if columns[9] != "0":
                    return int(columns[7]) in (0, os.geteuid())
    return False


def _listed(prefix: str, address: Address) -> str:
    words = struct.iter_unpack("=I", ipaddress.ip_address(prefix + address[0]).packed)
    return "".join(f"{word:08X}" for (word,) in words) + f":{address[1]:04X}"
