"""The JSON API: a route for each declared question, and the console's."""

import inspect
import json
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from termchurn import documents
from termchurn.dashboard.parameters import (
    BLANK_IS_NONE,
    MAX_QUERY_CHARACTERS,
    MAX_REPEATS,
    MAX_TEXT_CHARACTERS,
    Exact,
    OpenStore,
    Output,
)
from termchurn.dashboard.replies import body_of
from termchurn.dashboard.served import Served
from termchurn.questions import catalog
from termchurn.questions.declaration import Question
from termchurn.questions.parameters import Parameter, Texts
from termchurn.store import Store

_MEDIA_TYPES = {"json": "application/json", "csv": "text/csv", "jsonl": "application/x-ndjson"}
_EXAMPLE_QUERY = {"query": "SELECT word, tf FROM words ORDER BY tf DESC LIMIT 5"}
EXAMPLE_TEXT = "The tariff on steel rails is to be lowered."


class Problem(BaseModel):
    detail: str


class SqlRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")
    query: str = Field(max_length=MAX_TEXT_CHARACTERS, description="One statement that only reads.")


class SqlResult(BaseModel):
    rows: list[dict[str, Any]]
    columns: list[str]
    truncated: bool = Field(description="Whether the query has more rows than these.")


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

    def answer(store: Served, output: str, exact: bool, body: Any = None, **given: Any) -> Response:
        given = dict(body) if body else given
        arguments = {each.name: given[each.name] for each in taken if given[each.name] not in (None, [""])}
        if body:
            arguments[question.parameters[0].name] = documents([body.text])
        return response(name, *store.apply(body_of, name, arguments, output, exact))

    declared = [_keyword("store", OpenStore), _keyword("output", Output, "json")]
    declared.append(_keyword("exact", Exact, False))
    call: dict[str, Any]
    if question.takes_document:
        call = {"query": shared, "body": {"text": EXAMPLE_TEXT} | example}
        declared.append(_keyword("body", Annotated[_body_model(name, taken), Body(examples=[call["body"]])]))
    else:
        call = {"query": example | shared}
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


def response(name: str, output: str, content: str | bytes) -> Response:
    """All but JSON is a download."""
    headers = {} if output == "json" else {"Content-Disposition": f'attachment; filename="{name}.{output}"'}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[output])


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


@router.post("/sql", response_model=SqlResult, openapi_extra={"x-example": {"body": _EXAMPLE_QUERY}})
def sql(store: OpenStore, body: Annotated[SqlRequest, Body(examples=[_EXAMPLE_QUERY])], output: Output = "json") -> Any:
    """Run one query that only reads, within the console's limits."""
    answer = store.apply(Store.console, body.query)
    if output == "json":
        return {"columns": answer.columns, "rows": answer.rows, "truncated": answer.truncated}
    text = answer.csv if output == "csv" else "".join(json.dumps(row) + "\n" for row in answer.rows)
    download = response("sql", output, text)
    download.headers["Termchurn-Truncated"] = json.dumps(answer.truncated)
    return download
