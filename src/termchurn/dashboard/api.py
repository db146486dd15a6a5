"""The JSON API. Each route has the name of the `Store` method that it calls, and its docstring is public."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from polars import DataFrame

from termchurn.dashboard import console, schemas
from termchurn.dashboard.downloads import download
from termchurn.dashboard.parameters import (
    Contains,
    Direction,
    Fragments,
    Length,
    Limit,
    Measure,
    MinTf,
    Numbers,
    Offset,
    OpenStore,
    Order,
    Output,
    Typed,
    Unit,
)
from termchurn.dashboard.schemas import Listing
from termchurn.text.inputs import documents

router = APIRouter(
    prefix="/api",
    responses={
        "4XX": {"model": schemas.Problem, "description": "The request was refused."},
        503: {"model": schemas.Problem, "description": "The store has no run to read yet."},
    },
)


class _Reply:
    """Rows in the form that the request asks for."""

    def __init__(self, request: Request, output: Output = "json") -> None:
        self.name, self.output = request.scope["route"].name, output

    def __call__(self, frame: DataFrame) -> Any:
        return {"rows": frame.to_dicts()} if self.output == "json" else download(frame, self.name, self.output)


Reply = Annotated[_Reply, Depends()]


@router.get("/refine", response_model=schemas.Refinement)
def refine(store: OpenStore, q: Typed) -> Any:
    """Weigh each word of a search query, and say whether to keep it."""
    rows = store.refine(q).to_dicts()
    return {"rows": rows, "refined": " ".join(row["word"] for row in rows if row["keep"])}


@router.get("/expansions", response_model=Listing[schemas.Counts])
def expansions(store: OpenStore, reply: Reply, q: Typed, limit: Limit = 10) -> Any:
    """The phrases that extend the words which `refine` keeps of a search query."""
    return reply(store.expansions(q, limit))


@router.post("/tag", response_model=Listing[schemas.Tag])
def tag(store: OpenStore, body: schemas.TagRequest) -> Any:
    """The best keyphrases of a text, best first."""
    return {"rows": store.tag(documents([body.text]), limit=body.limit).to_dicts()}


@router.post("/sql", response_model=schemas.SqlResult)
async def sql(request: Request, store: OpenStore, body: schemas.SqlRequest) -> Any:
    """Run one query that only reads, within the console's limits."""
    answer = await console.ask(request, store, body.query)
    return {"columns": answer.columns, "rows": answer.rows, "truncated": answer.truncated}


@router.get("/top", response_model=Listing[schemas.Ngram])
def top(
    store: OpenStore,
    reply: Reply,
    length: Length = None,
    by: Measure = "tfidf",
    contains: Contains = "",
    stop: Annotated[bool, Query(description="Also n-grams that are all stop words.")] = False,
    whole: Annotated[bool, Query(description="Only single words and whole phrases.")] = False,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Any:
    """Rank the n-grams."""
    return reply(store.top(length, by, limit, offset, contains=contains, stop=stop, whole=whole))


@router.get("/phrases", response_model=Listing[schemas.Phrase])
def phrases(
    store: OpenStore,
    reply: Reply,
    length: Length = None,
    contains: Contains = "",
    limit: Limit = 20,
    offset: Offset = 0,
) -> Any:
    """Rank the whole phrases."""
    return reply(store.phrases(length, contains, limit, offset))


@router.get("/entropy", response_model=Listing[schemas.Word])
def entropy(
    store: OpenStore,
    reply: Reply,
    q: Typed = "",
    order: Order = "specific",
    min_tf: MinTf = None,
    limit: Annotated[Limit | None, Query()] = None,
    offset: Offset = 0,
) -> Any:
    """The context entropy of the words of `q` or, without it, a ranking of all words."""
    ranking = {"specific": not q and order == "specific", "generic": not q and order == "generic"}
    return reply(store.entropy(q or (), **ranking, min_tf=min_tf, limit=limit, offset=offset))


@router.get("/neighbors", response_model=Listing[schemas.Neighbor])
def neighbors(store: OpenStore, reply: Reply, q: Typed) -> Any:
    """A word's 20 most frequent neighbours."""
    return reply(store.neighbors(q))


@router.get("/ngram", response_model=Listing[schemas.Ngram])
def ngram(store: OpenStore, reply: Reply, q: Typed) -> Any:
    """An n-gram's counts: one row, or none if it is under the cut-off."""
    return reply(store.ngram(q))


@router.get("/extensions", response_model=Listing[schemas.Counts])
def extensions(store: OpenStore, reply: Reply, q: Typed, limit: Limit = 10) -> Any:
    """The commonest longer phrases that hold a word or a phrase."""
    return reply(store.extensions(q, limit=limit))


@router.get("/kwic", response_model=Listing[schemas.Occurrence])
def kwic(
    store: OpenStore,
    reply: Reply,
    q: Typed,
    context: Annotated[int, Query(ge=0, le=30, description="Tokens on each side.")] = 8,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Any:
    """The occurrences of any phrase, in context."""
    return reply(store.kwic(q, limit=limit, offset=offset, context=context))


@router.get("/groups", response_model=Listing[schemas.Group])
def groups(store: OpenStore, reply: Reply) -> Any:
    """The groups of `--group-by`, with their sizes."""
    return reply(store.groups())


@router.get("/by-group", response_model=Listing[schemas.GroupCounts])
def by_group(store: OpenStore, reply: Reply, q: Typed) -> Any:
    """An n-gram's counts in each group. They are null if it is under the cut-off."""
    return reply(store.by_group(q))


@router.get("/keyness", response_model=Listing[schemas.KeyNgram])
def keyness(
    store: OpenStore,
    reply: Reply,
    group: Annotated[str, Query(description="The group to describe.")],
    against: Annotated[str, Query(description="Another group. By default, all the others.")] = "",
    by: Unit = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    numbers: Numbers = False,
    fragments: Fragments = False,
) -> Any:
    """The n-grams that are typical of a group."""
    return reply(store.keyness(group, against or None, by, limit, offset, numbers, fragments))


@router.get("/diff", response_model=Listing[schemas.Change])
def diff(
    request: Request,
    store: OpenStore,
    reply: Reply,
    old: Annotated[str, Query(description="A run's id. By default, the one before the new run.")] = "",
    new: Annotated[str, Query(description="A run's id. By default, the newest.")] = "",
    by: Unit = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    direction: Direction = "both",
    numbers: Numbers = False,
    fragments: Fragments = False,
) -> Any:
    """The n-grams that rose or fell between two runs."""
    with request.app.state.diff_turn:
        return reply(store.diff(old or None, new or None, by, limit, offset, direction, numbers, fragments))


@router.get("/repeats", response_model=Listing[schemas.Passage])
def repeats(store: OpenStore, reply: Reply, limit: Limit = 20, offset: Offset = 0) -> Any:
    """Rank the repeated passages."""
    return reply(store.repeats(limit, offset))


@router.get("/entropy-histogram", response_model=Listing[schemas.EntropyBin])
def entropy_histogram(store: OpenStore, reply: Reply, min_tf: MinTf = None) -> Any:
    """How many words lie in each range of entropy."""
    return reply(store.entropy_histogram(min_tf))


@router.get("/word-map", response_model=Listing[schemas.MappedWord])
def word_map(store: OpenStore, reply: Reply, limit: Limit = 2000) -> Any:
    """A sample of the words that spans their frequencies."""
    return reply(store.word_map(limit))


@router.get("/info", response_model=schemas.Info)
def info(store: OpenStore) -> Any:
    """The run that answers: its id, size and settings."""
    return store.info().row(0, named=True)


@router.get("/runs", response_model=Listing[schemas.KeptRun])
def runs(store: OpenStore, reply: Reply) -> Any:
    """The kept runs, newest first."""
    return reply(store.runs())


@router.get("/tables", response_model=Listing[schemas.TableColumn])
def tables(store: OpenStore, reply: Reply) -> Any:
    """The columns of the tables that SQL can ask for."""
    return reply(store.tables())
