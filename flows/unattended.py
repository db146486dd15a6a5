"""Prepares runs that start later, in another process, with no one there to correct a flag."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from termchurn.compute.budget import Budget
from termchurn.errors import InputError, UsageError
from termchurn.flows.concealing import concealed_condition, concealed_inputs, concealed_patterns
from termchurn.flows.notifying import recipients
from termchurn.inputs.places import is_url
from termchurn.settings import Settings
from termchurn.settings.reading import ANNOTATOR_PREFIX
from termchurn.settings.tokens import MODEL_PREFIX
from termchurn.stoplists import names_file, read_stoplists
from termchurn.tokens.model_files import is_local, kept_path, read_definition


def absolute_parameters(inputs: Iterable[str], settings: Settings) -> dict[str, Any]:
    """The flow's parameters, meaning the same in any working folder."""
    parameters: dict[str, Any] = settings.as_dict() | {
        "inputs": concealed_inputs([name if is_url(name) else _absolute_input(name) for name in inputs]),
        "ignore": concealed_patterns(settings.ignore),
        "where": settings.where and concealed_condition(settings.where),
        "stoplist": [_absolute(name) if names_file(name) else name for name in settings.stoplist],
    }
    for setting in fields(settings):
        if setting.metadata["metavar"] in ("DIR", "FILE") and (name := parameters[setting.name]):
            parameters[setting.name] = _absolute(name)
    if settings.model and is_local(settings.model):
        parameters["tokenizer"] = MODEL_PREFIX + _absolute(settings.model)
    if (model := settings.annotation_model) and Path(model).expanduser().is_dir():
        parameters["annotate"] = ANNOTATOR_PREFIX + _absolute(model)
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
    if settings.model and not kept_path(settings):
        read_definition(settings.model)
    if settings.launcher and not shutil.which(program := shlex.split(settings.launcher)[0]):
        raise UsageError(f"Cannot find the program {program}. Check --launcher.")
    if settings.memory:
        Budget(settings.memory, 1 if settings.launcher else settings.workers or 1).require()


def check_watch(watch: str, settings: Settings) -> None:
    """Refuse before a run what would fail after it. Whether the field exists is known only then."""
    if not re.fullmatch(".+:(year|month|week|day)", watch):
        raise UsageError(f"--watch cannot be {watch!r}: give FIELD:year|month|week|day, such as created:week.")
    if settings.lean and watch != settings.group_by:
        raise UsageError("--watch needs the documents' fields, which --lean does not keep. Leave --lean out.")
    recipients()
