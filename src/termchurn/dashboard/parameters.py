"""What pages and routes take from a request."""

from typing import Annotated, Any, Literal, get_args, get_origin

from fastapi import Depends, HTTPException, Query, Request
from fastapi.dependencies.utils import get_flat_params
from pydantic import BeforeValidator, Field

from termchurn.dashboard.filters import is_filter
from termchurn.dashboard.served import Documents, Served, info_of
from termchurn.errors import UsageError
from termchurn.questions import catalog, choices
from termchurn.questions.parameters import Parameter

MAX_QUERY_CHARACTERS = 4_000
MAX_TEXT_CHARACTERS = 100_000
MAX_REPEATS = 100
PAGE_ROWS = 50


class NoStoreError(UsageError):
    """The store has no run that can be read, at least not yet."""


Condition = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]


def open_run(
    request: Request, run: Annotated[str, Query(description="A kept run's id. By default, the newest.")] = ""
) -> Served:
    store = Served(Documents(request.app.state.store, run or None), request.state.allowance)
    try:
        request.state.info = store.apply(info_of)
    except UsageError as problem:
        raise (problem if run else NoStoreError(str(problem))) from None
    return store


OpenRun = Annotated[Served, Depends(open_run)]


def _open_slice(
    whole: OpenRun,
    where: Annotated[
        list[Condition],
        Query(
            default_factory=list, max_length=MAX_REPEATS, description="Only the documents that meet this SQL condition."
        ),
    ],
) -> Served:
    return whole.where(filter(str.strip, where))


async def refuse_unread_parameters(request: Request) -> None:
    """FastAPI would pass over an unknown parameter, and over all but the last value of a repeated one."""
    route = request.scope["route"]
    known = {field.alias: field.field_info.annotation for field in get_flat_params(route.dependant)}
    for name in request.query_params:
        if not route.path.startswith("/api/") and is_filter(name, has_other=route.path.startswith("/compare")):
            continue
        if name not in known:
            raise HTTPException(422, f"There is no parameter {name!r} here. There are: {', '.join(sorted(known))}")
        if len(set(request.query_params.getlist(name))) > 1 and not _is_list(known[name]):
            raise HTTPException(422, f"The parameter {name!r} takes one value, and was given several")


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(map(_is_list, get_args(annotation)))


def declared(question: str, name: str) -> Parameter:
    return next(each for each in catalog.find(question).parameters if each.name == name)


def _blank_is_none(value: Any) -> Any:
    """A form sends the fields that were left empty too."""
    return None if value == "" else value


BLANK_IS_NONE = BeforeValidator(_blank_is_none)

OpenStore = Annotated[Served, Depends(_open_slice)]
Page = Annotated[int, Query(ge=1, le=10**12)]
Output = Annotated[Literal["json", "csv", "jsonl"], Query(description="`csv` and `jsonl` download the rows.")]
Exact = Annotated[bool, Query(description="Leave text in CSV as it is, even where a spreadsheet would obey it.")]

Typed = Annotated[
    str, Query(max_length=MAX_QUERY_CHARACTERS, description="Words, which are tokenised as the corpus was.")
]
Contains = Annotated[
    str, Query(max_length=MAX_QUERY_CHARACTERS, description="Only those that hold these words, side by side.")
]
Length = Annotated[int | None, Query(ge=1, description="Only those of this many tokens."), BLANK_IS_NONE]
MinTf = Annotated[
    int | None, Query(ge=1, description="Only words this frequent. By default, chosen for the corpus."), BLANK_IS_NONE
]
Measure = Annotated[choices.Measure, Query(description="What to rank by.")]
Unit = Annotated[choices.Unit, Query(description="Count documents, or occurrences.")]
Order = Annotated[Literal["specific", "generic"], Query(description="Which end of the ranking comes first.")]
Direction = Annotated[choices.Direction, Query(description="Which changes to list.")]
