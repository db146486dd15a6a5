"""The fields of the API. They are public: add to them, but rename and remove none."""

from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Json

from termchurn.dashboard.parameters import MAX_TEXT_CHARACTERS

Row = TypeVar("Row")
Time = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=UTC))]


class Listing(BaseModel, Generic[Row]):
    rows: list[Row]


class Problem(BaseModel):
    detail: str


class Run(BaseModel):
    run_id: str
    started_at: Time
    finished_at: Time
    documents: int
    tokens: int


class KeptRun(Run):
    current: bool


class Info(Run):
    version: str
    format_version: int
    oversized_tokens: int
    rejected: int
    settings: Json[dict[str, Any]]


class TableColumn(BaseModel):
    table: str
    column: str
    type: str
    comment: str | None
    table_comment: str | None


class Counts(BaseModel):
    ngram: str
    n: int
    tf: int
    df: int


class Ngram(Counts):
    tfidf: float
    ridf: float


class Phrase(Counts):
    tfidf: float
    left_entropy: float | None
    right_entropy: float | None
    score: float
    rank: int


class Word(BaseModel):
    word: str
    tf: int
    df: int
    entropy: float | None
    left_entropy: float | None
    right_entropy: float | None


class Neighbor(BaseModel):
    neighbor: str
    count: int
    left_count: int
    right_count: int


class EntropyBin(BaseModel):
    from_: float = Field(alias="from")
    to: float
    words: int


class MappedWord(BaseModel):
    word: str
    tf: int
    entropy: float
    is_stop: bool


class Occurrence(BaseModel):
    id: str
    path: str
    line: int
    left: str
    match: str
    right: str


class Passage(BaseModel):
    text: str
    n: int
    tf: int
    df: int
    id: str
    path: str


class Group(BaseModel):
    group_name: str
    documents: int
    tokens: int


class GroupCounts(Group):
    tf: int | None
    df: int | None
    per_million: float | None


class KeyNgram(BaseModel):
    ngram: str
    n: int
    count: int
    other_count: int
    log_likelihood: float
    log_ratio: float


class Change(BaseModel):
    ngram: str
    n: int
    old_count: int | None
    new_count: int | None
    log_likelihood: float
    log_ratio: float


class QueryWord(BaseModel):
    word: str
    entropy: float | None
    idf: float | None
    weight: float
    keep: bool


class Refinement(Listing[QueryWord]):
    refined: str = Field(description="The words that are kept, joined by spaces.")


class Tag(BaseModel):
    tag: str
    score: float


class TagRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")
    text: str = Field(max_length=MAX_TEXT_CHARACTERS, description="One document.")
    limit: int = Field(10, ge=1, le=1000)


class SqlRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")
    query: str = Field(max_length=MAX_TEXT_CHARACTERS, description="One statement that only reads.")


class SqlResult(Listing[dict[str, Any]]):
    columns: list[str]
    truncated: bool = Field(description="Whether the query has more rows than these.")
