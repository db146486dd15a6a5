"""A question is declared once, here. Its command, `Store` method, route and reference text all follow from that."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, get_origin

import duckdb

from termchurn.errors import UsageError
from termchurn.questions.parameters import Parameter, Texts, Where
from termchurn.settings import Settings
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", covariant=True)

TOKEN_COLUMNS = ("ngram", "word", "neighbor", "form", "tag", "term")

# Every question takes it, and sees only the slice that it picks.
WHERE = inspect.Parameter("where", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Where)


@dataclass(frozen=True)
class TableLayout:
    """How the table form sets the columns. `cells` has SQL for those that it shortens."""

    first: Sequence[str] = ()
    flush_right: Sequence[str] = ()
    cells: Mapping[str, str] = field(default_factory=dict)
    rounded: bool = True


def shortened(text: str, characters: int | str) -> str:
    """SQL for the start of a text, on one line."""
    text = rf"regexp_replace({text}, '\s+', ' ', 'g')"
    return f"left({text}, {characters}) || if(length({text}) > {characters}, '…', '')"


@dataclass
class Question(Generic[Arguments, Result]):
    """A function of a snapshot. Calling the question checks the arguments, and calls the function."""

    function: Callable[Concatenate[Snapshot, Arguments], Result]
    columns: Mapping[str, Any] | None
    examples: Sequence[Mapping[str, Any]]
    beside: Mapping[str, Any]
    layout: TableLayout
    settings: Sequence[str]
    route: bool
    tokens: Sequence[str]

    def __call__(self, snapshot: Snapshot, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if unknown := self.settings and sorted(kwargs.keys() - {*self.signature.parameters, *self.settings}):
            raise UsageError(
                f"{self.function.__name__} has no setting {unknown[0]!r}. It takes: {', '.join(self.settings)}."
            )
        given = self.signature.bind(snapshot, *args, **kwargs)
        for parameter in self.parameters:
            if parameter.name in given.arguments:
                given.arguments[parameter.name] = parameter.checked(given.arguments[parameter.name])
        return self.function(*given.args, **given.kwargs)

    def answer(self, snapshot: Snapshot, /, *args: Any, where: Texts | None = None, **kwargs: Any) -> Any:
        """The answer that a user gets: from the slice that `where` picks, with a model's tokens as plain text."""
        if where is not None:
            from termchurn.snapshot.slices import sliced

            snapshot = sliced(snapshot, where)
        found = self(snapshot, *args, **kwargs)
        if isinstance(found, Rows) and self.tokens and snapshot.tokenization.model:
            return _as_plain_text(found, self.tokens, snapshot.tokenization)
        return found

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The parameters that have an `Option` or `Argument`, and so appear on the command line."""
        declared = [*self.signature.parameters.values(), WHERE]
        return [Parameter.of(each) for each in declared if get_origin(each.annotation) is Annotated]

    @property
    def takes_document(self) -> bool:
        """Whether it asks about input documents, which its route then takes one of."""
        return self.parameters[0].kind is Any

    @property
    def may_give_text(self) -> bool:
        return str in get_args(self.signature.return_annotation)


def _as_plain_text(rows: Rows, columns: Sequence[str], tokenization: Settings) -> Rows:
    import pyarrow as pa

    from termchurn.tokens import plain_text

    def decoded(part: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        table = part.to_arrow_table()
        for place, name in enumerate(table.column_names):
            if name in columns:
                texts = [tokens and plain_text(tokens, tokenization) for tokens in table[name].to_pylist()]
                table = table.set_column(place, name, pa.array(texts, pa.large_string()))
        return rows.cursor.from_arrow(table)

    return replace(rows, parts=map(decoded, rows.parts))


def question(
    columns: Mapping[str, Any] | None,
    examples: Sequence[Mapping[str, Any]] = ({},),
    *,
    beside: Mapping[str, Any] | None = None,
    layout: TableLayout | None = None,
    settings: Sequence[str] = (),
    route: bool = True,
    tokens: Sequence[str] = (),
) -> Callable[[Callable[Concatenate[Snapshot, Arguments], Result]], Question[Arguments, Result]]:
    """Declare a function as a question. Its name and its docstring are public.

    It returns `Rows`, or text to print instead of them, or the `Path` that it wrote.

    columns: the type of each column that it gives by default. Flags and the store may change them. None: no listing.
    examples: arguments, for the help. The first is the route's example too, and works on the demo store.
    beside: the types of `Rows.beside`.
    settings: the settings of a run that its `**keywords` take. They become flags, and no route takes them.
    route: False for what writes files.
    tokens: the columns that hold stored tokens, besides those of `columns` that `TOKEN_COLUMNS` names.
    """
    token_columns = [*tokens, *(name for name in columns or () if name in TOKEN_COLUMNS)]
    return lambda function: Question(
        function, columns, examples, beside or {}, layout or TableLayout(), settings, route, token_columns
    )
