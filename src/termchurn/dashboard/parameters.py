"""What pages and routes take from a request."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request
from pydantic import BeforeValidator

from termchurn.errors import UsageError
from termchurn.questions import choices
from termchurn.snapshot.row_formats import EXACT_HELP
from termchurn.store import Store

MAX_QUERY_CHARACTERS = 4_000
MAX_TEXT_CHARACTERS = 100_000
PAGE_ROWS = 50


class NoStoreError(UsageError):
    """The store has no run that can be read, at least not yet."""


def open_store(
    request: Request,
    run: Annotated[str, Query(description="A kept run's id. By default, the newest.")] = "",
    where: Annotated[
        str,
        Query(max_length=MAX_QUERY_CHARACTERS, description="Only the documents that meet this SQL condition."),
    ] = "",
) -> Store:
    store: Store = request.app.state.pinned_store(run) if run else request.app.state.store
    try:
        request.state.info = store.info().row(0, named=True)
    except UsageError as problem:
        raise (problem if run else NoStoreError(str(problem))) from None
    return store.where(where, confined=True) if where.strip() else store


def _blank_is_none(value: Any) -> Any:
    """A form sends the fields that were left empty too."""
    return None if value == "" else value


BLANK_IS_NONE = BeforeValidator(_blank_is_none)

OpenStore = Annotated[Store, Depends(open_store)]
Page = Annotated[int, Query(ge=1, le=10**12)]
Output = Annotated[Literal["json", "csv", "jsonl"], Query(description="`csv` and `jsonl` download the rows.")]
Exact = Annotated[bool, Query(description=EXACT_HELP)]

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
