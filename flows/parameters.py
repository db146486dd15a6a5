"""The flow's parameters, made from `Settings`, and how Prefect records them."""

import copy
import os
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from inspect import Parameter, Signature, getdoc
from typing import Any, Literal, Self, TypeVar

from prefect import Flow
from prefect.context import FlowRunContext, TaskRunContext

from termchurn.escaping import printable
from termchurn.flows.configuration import prefect_settings
from termchurn.flows.live import recorded_in_full
from termchurn.flows.server import own_server
from termchurn.folder import HIDDEN_PATTERN, shown_condition
from termchurn.inputs.places import public_name
from termchurn.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])

HELPS = {
    "inputs": "Files, folders, globs or URLs. In a deployment, give absolute paths, here and for the store.",
    "watch": "After the run, look for spikes by FIELD:year|month|week|day of a date.",
}
MOST_RECORDED_INPUTS = 100


def with_settings(function: Function) -> Function:
    """Write out `**settings` in the signature and the docstring, from which Prefect makes its form."""
    inputs = Parameter("inputs", Parameter.POSITIONAL_OR_KEYWORD, annotation=list[str] | str)
    watch = Parameter("watch", Parameter.KEYWORD_ONLY, default=None, annotation=str | None)
    function.__signature__ = Signature([inputs, *map(_parameter, fields(Settings)), watch])  # type: ignore[attr-defined]
    helps = HELPS | {setting.name: setting.metadata["help"] for setting in fields(Settings)}
    function.__doc__ = f"{getdoc(function)}\n\nArgs:" + "".join(f"\n    {name}: {text}" for name, text in helps.items())
    return function


def _parameter(setting: Field[Any]) -> Parameter:
    # A default that is worked out, such as the store's, is left to the machine that runs the flow.
    default = None if setting.default is MISSING else setting.default
    kind: Any = setting.type
    metavar = setting.metadata["metavar"]
    if kind == tuple[str, ...]:
        kind = list[str] | str
    elif metavar in ("M-N", "SIZE"):
        kind = kind | str
    elif "|" in metavar and metavar.islower():
        kind = Literal[tuple(metavar.split("|"))]
    return Parameter(
        setting.name, Parameter.KEYWORD_ONLY, default=default, annotation=kind | None if default is None else kind
    )


class CorpusFlow(Flow[..., Any]):
    """Records what names the inputs, never the corpus. Prefect would upload a list of texts, and use up an iterator."""

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        shown = {
            "inputs": _recorded(parameters.get("inputs")),
            "ignore": [HIDDEN_PATTERN] if parameters.get("ignore") else [],
            "where": shown_condition(str(where)) if (where := parameters.get("where")) else None,
        }
        return super().serialize_parameters(parameters | shown)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """With no server configured, Prefect would start one that has no password."""
        if prefect_settings().api.url or FlowRunContext.get() or TaskRunContext.get():
            return super().__call__(*args, **kwargs)
        with own_server(temporary=True), recorded_in_full():
            return super().__call__(*args, **kwargs)

    def with_options(self, **options: Any) -> Self:
        """Prefect's own gives a plain `Flow`, which would record the corpus. It cannot be asked for a subclass."""
        changed = copy.copy(self)
        vars(changed).update(vars(super().with_options(**options)))
        return changed


def _recorded(inputs: Any) -> list[str] | str:
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    if isinstance(names, list | tuple) and len(names) <= MOST_RECORDED_INPUTS and all(map(_is_path, names)):
        return [printable(public_name(os.fspath(name))) for name in names]
    return f"<{type(inputs).__name__}>"


def _is_path(name: Any) -> bool:
    if isinstance(name, str):
        return (name.split() == [name] and len(public_name(name)) < 1024) or os.path.lexists(name)
    return isinstance(name, os.PathLike)
