"""Keeps what is made from some files no more readable than they are. It takes permissions away, and never adds any."""

import functools
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termchurn.errors import UsageError


@dataclass(frozen=True)
class Audience:
    """Who may read, beside the owner: everyone, the members of one group, or nobody."""

    is_everyone: bool = False
    group: int | None = None

    def __and__(self, other: "Audience") -> "Audience":
        if self.is_everyone or other.is_everyone:
            return other if self.is_everyone else self
        return self if self == other else OWNER


OWNER, EVERYONE = Audience(), Audience(is_everyone=True)


def audience_of(paths: Iterable[str | Path]) -> Audience:
    """Those who can read all of these local files, and can pass through each folder on the way to them."""

    @functools.cache
    def reaching(folder: str) -> Audience:
        real = Path(folder).resolve()
        return functools.reduce(Audience.__and__, map(admitted_by, [real, *real.parents]))

    audience = EVERYONE
    # pathlib is slow over many files.
    for path in paths:
        real = os.path.realpath(path) if os.path.islink(path) else path  # noqa: PTH114
        audience &= admitted_by(real) & reaching(os.path.dirname(real))  # noqa: PTH120
        if audience == OWNER:
            break
    return audience


def admitted_by(path: str | Path) -> Audience:
    """Those whom a file's own mode lets read it, or a folder's lets pass."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return OWNER
    group, others = (stat.S_IXGRP, stat.S_IXOTH) if stat.S_ISDIR(status.st_mode) else (stat.S_IRGRP, stat.S_IROTH)
    if not status.st_mode & group:
        return OWNER
    if status.st_mode & others:
        return EVERYONE
    # Under an access control list, the group's bits may stand for a few named users.
    with suppress(OSError, AttributeError):
        if "system.posix_acl_access" in os.listxattr(path):
            return OWNER
    return Audience(group=status.st_gid)


def restrict(path: Path, audience: Audience) -> None:
    """Close a file, or a folder and all that is in it, to everyone outside the audience. Links are not followed."""
    if audience.is_everyone:
        return
    try:
        _close(path, audience)
    except OSError as problem:
        raise UsageError(
            f"Cannot make {path} as private as its inputs: {problem.strerror}. Write to a place that you own."
        ) from None
    for folder, folders, files in os.walk(path):
        for name in (*folders, *files):
            # Another user's files, and those that have just gone, are behind the closed folder anyway.
            with suppress(OSError):
                if not (inner := Path(folder, name)).is_symlink():
                    _close(inner, audience)


def _close(path: Path, audience: Audience) -> None:
    status = path.stat()
    # What everyone could read, the audience's group could too. Only its members may hand a file to it.
    if audience.group is not None and audience.group != status.st_gid and admitted_by(path).is_everyone:
        with suppress(PermissionError):
            os.chown(path, -1, audience.group)
            status = path.stat()
    closed = stat.S_IRWXO if status.st_gid == audience.group else stat.S_IRWXO | stat.S_IRWXG
    if status.st_mode & closed:
        path.chmod(stat.S_IMODE(status.st_mode) & ~closed)


def private_folder(path: Path) -> Path:
    """Make the folder if need be, and keep it for its owner alone."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    _close(path, OWNER)
    return path
