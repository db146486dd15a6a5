"""The JSON API: a route for each declared question, and the console's."""

import functools
import inspect
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlencode

from anyio import to_thread
from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from termchurn.dashboard import console
from termchurn.dashboard.downloads import as_json, download
from termchurn.dashboard.parameters import (
    BLANK_IS_NONE,
    MAX_QUERY_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    Exact,
    OpenStore,
    Output,
)
from termchurn.errors import UsageError
from termchurn.inputs.gathering import documents
from termchurn.questions import catalog
from termchurn.questions.declaration import Question
from termchurn.questions.parameters import ROUTE_ROWS, Parameter, Texts
from termchurn.snapshot.run import Confined
from termchurn.store import Store

MAX_REPEATS = 100
EXAMPLE_TEXT = "The tariff on steel rails is to be lowered."


class Problem(BaseModel):
    detail: str


router = APIRouter(
    prefix="/api",
    responses={
        "4XX": {"model": Problem, "description": "The request was refused."},
        503: {"model": Problem, "description": "The store has no run to read yet."},
    },
)


def _add_route(name: str, question: Question) -> None:
    """A route takes only numbers and text. In place of input files it takes one document, in a POST."""
    path = name.replace("_", "-")
    taken = [each for each in question.parameters if each.is_plain and each.mark.route and each.name != "where"]
    names = {each.name: each.mark.route_name or each.name for each in taken}
    example = {names[key]: value for key, value in question.examples[0].items() if key in names}
    shared = {key: value for key, value in question.examples[0].items() if key == "where"}

    async def answer(
        request: Request, store: Store, output: str, exact: bool, body: Any = None, **given: Any
    ) -> Response:
        given = dict(body) if body else given
        arguments = {
            each.name: _argument(each, given[each.name]) for each in taken if given[each.name] not in (None, [""])
        }
        if body:
            arguments[question.parameters[0].name] = documents([body.text])
        turns = request.app.state.console_turns if question.costly else None
        return await to_thread.run_sync(
            functools.partial(_reply, store, name, question, arguments, output, exact), limiter=turns
        )

    declared = [_keyword("request", Request), _keyword("store", OpenStore), _keyword("output", Output, "json")]
    declared.append(_keyword("exact", Exact, False))
    call: dict[str, Any]
    if question.takes_document:
        call = {"url": _address(path, shared), "body": {"text": EXAMPLE_TEXT} | example}
        declared.append(_keyword("body", Annotated[_body_model(name, taken), Body(examples=[call["body"]])]))
    else:
        call = {"url": _address(path, example | shared)}
        declared += [_keyword(each.name, *_typed(each, Query, example.get(names[each.name]))) for each in taken]
    vars(answer)["__signature__"] = inspect.Signature(declared)
    router.add_api_route(
        f"/{path}",
        answer,
        methods=["POST" if question.takes_document else "GET"],
        name=name,
        description=question.help,
        response_model=_reply_model(name, question),
        openapi_extra={"x-example": call},
    )


def _argument(parameter: Parameter, value: Any) -> Any:
    return list(map(Confined, value)) if parameter.mark.is_condition else value


def _reply(
    store: Store, name: str, question: Question, arguments: dict[str, Any], output: str, exact: bool
) -> Response:
    reply = store.ask(question, **arguments)
    if isinstance(reply.value, str):
        return as_json({"text": reply.value})
    # The one document of a request has no id.
    frame = reply.value.drop("id", strict=False) if question.takes_document else reply.value
    if len(frame) > ROUTE_ROWS:
        raise UsageError(f"That is {len(frame):,} rows. Ask for up to {ROUTE_ROWS:,} at a time, with limit and offset.")
    if output != "json":
        return download(frame, name, output, exact)
    notes = {"notes": reply.notes} if reply.notes else {}
    return as_json({"rows": frame.to_dicts(), **reply.beside, **notes}, datetime in (question.columns or {}).values())


def _keyword(name: str, annotation: Any, default: Any = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _typed(parameter: Parameter, place: Any, example: Any = None) -> tuple[Any, Any]:
    """Its annotation and default, for a `Query` or for a body's `Field`."""
    kind, default, mark = parameter.kind, parameter.default, parameter.mark
    text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
    if kind in (int, float):
        least, most = mark.route_range or (mark.least, mark.most)
        kind = Annotated[kind, Field(ge=least, le=most if most < 2**53 else None)]
        # Such as a limit of 0, which a request cannot ask for.
        default = None if default == 0 and least > 0 else default
    elif kind == Texts:
        kind, default = Annotated[list[text], Field(max_length=MAX_REPEATS)], default or None
    elif kind is str:
        kind = text
    if default is None:
        kind = Annotated[kind | None, BLANK_IS_NONE]
    description = mark.help.replace("; 0 for all", "")
    described = place(alias=mark.route_name, description=description, examples=None if example is None else [example])
    return Annotated[kind, described], default


def _address(path: str, parameters: Mapping[str, Any]) -> str:
    spelled = {name: "true" if value is True else value for name, value in parameters.items()}
    return f"/api/{path}?{urlencode(spelled, doseq=True)}".rstrip("?")


def _body_model(name: str, taken: list[Parameter]) -> Any:
    fields: dict[str, Any] = {each.name: _typed(each, Field) for each in taken}
    text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS, description="One document.")]
    return create_model(f"{name}_request", __config__=ConfigDict(extra="forbid"), text=text, **fields)


def _reply_model(name: str, question: Question) -> Any:
    """It only describes the reply, since flags and the store may change the columns."""
    columns: dict[str, Any] = dict(question.columns or {})
    if question.takes_document:
        columns.pop("id", None)
    row: Any = create_model(f"{name}_row", __config__=ConfigDict(extra="allow"), **columns)
    fields: dict[str, Any] = {"rows": list[row], **question.beside}
    fields["notes"] = list[str], Field(default_factory=list, description="What to know about the rows, if anything.")
    if question.may_give_text:
        fields |= {"rows": (list[row], None), "text": (str, Field(None, description="In place of the rows."))}
    return create_model(f"{name}_reply", **fields)


for _name in catalog.HEADINGS:
    if (_question := catalog.find(_name)).route:
        _add_route(_name, _question)
router.include_router(console.router)
