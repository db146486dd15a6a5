"""Prepares runs that start later, in another process, with no one there to mend a flag."""

import glob
import os
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from termchurn.compute.budget import Budget
from termchurn.errors import InputError, UsageError
from termchurn.settings import Settings
from termchurn.text.stoplists import BUILT_IN, NOT_FILES, read_stoplists


def absolute_parameters(inputs: Iterable[str], settings: Settings) -> dict[str, Any]:
    """The flow's parameters, meaning the same in any working folder."""
    parameters = settings.as_dict() | {
        "inputs": [_absolute_input(name) for name in inputs],
        "store": _absolute(settings.store),
        "scratch": settings.scratch and _absolute(settings.scratch),
        "stoplist": [name if name in (*BUILT_IN, *NOT_FILES) else _absolute(name) for name in settings.stoplist],
    }
    return {name: value for name, value in parameters.items() if value is not None}


def _absolute(name: str) -> str:
    path = str(Path(name).expanduser().absolute())
    if path != os.fsencode(path).decode(errors="replace"):
        raise UsageError(f"Prefect cannot record {path!r}, which is not UTF-8. Rename it, or name a link to it.")
    return path


def _absolute_input(name: str) -> str:
    """A folder may be empty for now, and a glob may match nothing yet."""
    path = Path(_absolute(name))
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    if name == "-" or is_special or name.startswith(("/dev/stdin", "/dev/fd/")):
        raise InputError(f"A schedule cannot read {name!r}, which can be read only once. Give files or folders.")
    if name and path.exists():
        return str(path)
    if glob.escape(name) == name:
        raise InputError(f"There is no file or folder {name!r}. Check the path.")
    return str(Path(glob.escape(str(Path.cwd()))) / Path(name).expanduser())


def check_settings(settings: Settings) -> None:
    """Refuse now what every run would refuse."""
    read_stoplists(settings.stoplist)
    if settings.launcher and not shutil.which(program := shlex.split(settings.launcher)[0]):
        raise UsageError(f"Cannot find the program {program}. Check --launcher.")
    if settings.memory:
        Budget(settings.memory, 1 if settings.launcher else settings.workers or 1).require()
