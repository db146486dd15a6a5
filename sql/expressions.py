"""The one language that chooses, divides, orders and describes documents.

An expression is DuckDB's, over the fields and the columns of `documents`. Each `has()`, `tf()`, `text` and `language`
that it uses becomes one more column beside those, so it pays only for what it names.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

import duckdb

from termchurn.errors import UsageError
from termchurn.sql.comparisons import Comparisons
from termchurn.sql.names import described_documents, field_named, no_such_field, quoted
from termchurn.sql.syntax_tree import Node, Trees, constant, function_name, walk

if TYPE_CHECKING:
    import pyarrow as pa

    from termchurn.native import I64

_UNKNOWN_NAME = re.compile(r'(?:Referenced (?:column|table)|Could not find key) "(.*?)"')
_FLAGS = ("literal", "across_breaks")


class Pattern(NamedTuple):
    text: str
    literal: bool = False
    across_breaks: bool = False


class Content(Protocol):
    """What documents say. Each method takes doc_ids in order, and gives a value for each."""

    def tf(self, pattern: Pattern, doc_ids: "I64") -> "I64": ...

    def languages(self, doc_ids: "I64") -> "pa.Array": ...

    def texts(self, doc_ids: "I64") -> "Iterator[pa.Array]":
        """In batches of a bounded size."""


@dataclass
class Expression:
    """`sql` names the column `tf N` for its Nth pattern. `name` is its alias, or else what was written."""

    written: str
    sql: str = ""
    name: str = ""
    columns: set[str] = field(default_factory=set)
    patterns: list[Pattern] = field(default_factory=list)
    content: set[str] = field(default_factory=set)
    # Whether its value for a document depends on the other documents.
    has_window: bool = False


def empty_slice(conditions: Sequence[str]) -> UsageError:
    met = "all of " * (len(conditions) > 1) + ", ".join(map(repr, conditions))
    return UsageError(f"The slice is empty: no document meets {met}. `termchurn fields` shows the commonest values.")


class Evaluator:
    """Evaluates expressions on a connection's documents, or on those with these sorted `doc_ids`.

    `content` is called only if an expression asks what documents say. A wrong expression raises a `UsageError`.
    """

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        content: Callable[[], Content],
        date_formats: tuple[str, ...] = (),
        doc_ids: "I64 | None" = None,
    ) -> None:
        self.connection, self.documents = connection, described_documents(connection)
        self._content, self._doc_ids, self._trees = cache(content), doc_ids, Trees(connection)
        self._comparisons = Comparisons(connection, self.documents, date_formats)

    def matching(self, condition: str) -> "I64":
        """The sorted doc_ids of the documents that meet a condition."""
        expression = self.parse(condition)
        with self._explained(expression), self._source(expression) as source:
            tested = source.project("doc_id", duckdb.SQLExpression(expression.sql).alias("value"))
            if (kind := tested.types[1]).id != "boolean":
                raise UsageError(
                    f"The condition {condition!r} gives a {kind}, and not true or false. Compare it: `x = 1`."
                )
            return tested.filter("value").project("doc_id::BIGINT AS doc_id").order("doc_id").fetchnumpy()["doc_id"]

    def values(self, expression: Expression, among: "I64 | None" = None) -> "pa.Table":
        """`doc_id` and `value` for each document, in order. Documents that are not `among` these may be left out."""
        with self._explained(expression), self._source(expression, None if expression.has_window else among) as source:
            value = duckdb.SQLExpression(expression.sql).alias("value")
            return source.project("doc_id", value).order("doc_id").to_arrow_table()

    def in_order(self, order_by: str) -> "I64":
        """All the doc_ids, by an `ORDER BY` list, and then by doc_id."""
        expression = self.parse(order_by, is_ordering=True)
        with self._explained(expression), self._source(expression) as source:
            return source.order(f"{expression.sql}, doc_id").project("doc_id::BIGINT AS doc_id").fetchnumpy()["doc_id"]

    def parse(self, written: str, is_ordering: bool = False) -> Expression:
        """Parse and check an expression. One that is just a field's name needs no quotes."""
        if not written.strip():
            raise UsageError("The expression is empty. Give one such as `year >= 1990`, or leave it out.")
        expression = Expression(written)
        text = quoted(name) if (name := field_named(self.documents, written)) else written
        with self._explained(expression):
            tree = self._trees.ordering(text) if is_ordering else self._trees.expression(text)
            for node in walk(tree):
                self._resolve(node, expression)
            self._comparisons.settle(tree, {})
            expression.sql, expression.name = self._trees.sql(tree), tree.get("alias") or name or written.strip()
            # A name may be that of a lambda's parameter, or of a column in a subquery.
            expression.content = {name for name in expression.content if not self._binds(expression, without=name)}
        return expression

    def _resolve(self, node: Node, expression: Expression) -> None:
        """Note what the node needs, and make it name a column of the source."""
        if function_name(node) in ("has", "tf"):
            if (pattern := _pattern(node)) not in expression.patterns:
                expression.patterns.append(pattern)
            tf = f'"tf {expression.patterns.index(pattern)}"'
            self._trees.replace(node, tf if function_name(node) == "tf" else f"{tf} > 0")
        elif node.get("class") == "COLUMN_REF":
            # The field `user.country` needs no quotes.
            if dotted := field_named(self.documents, ".".join(node["column_names"])):
                node["column_names"] = [dotted]
            self._note(node["column_names"][0], expression)
        elif node.get("class") == "FUNCTION" and len(path := node["qualified_name"]["path"]) > 1:
            # As in `text.length()`.
            self._note(path[0], expression)
        elif node.get("class") == "STAR":
            expression.columns.update(self.documents.columns)
        expression.has_window |= node.get("class") == "WINDOW"

    def _note(self, name: str, expression: Expression) -> None:
        if column := field_named(self.documents, name):
            expression.columns.add(column)
        elif name.lower() in ("text", "language"):
            expression.content.add(name.lower())

    def _binds(self, expression: Expression, without: str) -> bool:
        columns = ["*", *(f"'' AS {name}" for name in expression.content - {without})]
        columns += [f'0::BIGINT AS "tf {number}"' for number in range(len(expression.patterns))]
        with suppress(duckdb.BinderException):
            self.documents.project(", ".join(columns)).order(expression.sql)
            return True
        return False

    @contextmanager
    def _source(self, expression: Expression, among: "I64 | None" = None) -> Iterator[duckdb.DuckDBPyRelation]:
        """The documents with all the columns that the expression names. It can be read once."""
        documents = self.documents if expression.columns else self.connection.sql("SELECT doc_id FROM document_rows")
        doc_ids = self._doc_ids if among is None else among
        if doc_ids is not None:
            import pyarrow as pa

            chosen = self.connection.from_arrow(pa.table({"doc_id": doc_ids}))
            documents = documents.set_alias("described").join(chosen.set_alias("chosen"), "doc_id", "semi")
        if not (expression.patterns or expression.content):
            yield documents
            return
        table = self._with_content(documents, expression)
        if "text" not in expression.content:
            yield self.connection.from_arrow(table.__arrow_c_stream__())
            return
        with _streaming_texts(table, self._content()) as batches:
            yield self.connection.from_arrow(batches.__arrow_c_stream__())

    def _with_content(self, documents: duckdb.DuckDBPyRelation, expression: Expression) -> "pa.Table":
        import pyarrow as pa

        names = ", ".join(map(quoted, {"doc_id", *expression.columns}))
        table = documents.project(names).order("doc_id").to_arrow_table()
        doc_ids = table["doc_id"].to_numpy()
        for number, pattern in enumerate(expression.patterns):
            table = table.append_column(f"tf {number}", pa.array(self._content().tf(pattern, doc_ids)))
        if "language" in expression.content:
            table = table.append_column("language", self._content().languages(doc_ids))
        return table

    @contextmanager
    def _explained(self, expression: Expression) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise UsageError("The expression nests too deeply. Write it with fewer brackets.") from None
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as problem:
            if unknown := _UNKNOWN_NAME.search(str(problem)):
                advice = "Text goes in single quotes, as in party = 'Whig'."
                raise UsageError(f"{no_such_field(unknown[1], self.documents)} {advice}") from None
            if "VARCHAR" in str(problem) or isinstance(problem, duckdb.ConversionException):
                for name in sorted(expression.columns):
                    self._comparisons.explain(name)
            # What follows would quote the statement that was built around the expression.
            cause = re.split(r"\n\s*(?:LINE \d|Candidate)", str(problem))[0].strip()
            raise UsageError(f"Cannot use the expression {expression.written!r}. {cause}") from None


def _pattern(call: Node) -> Pattern:
    given = {(each.get("name") or "").lower(): constant(each["expression"]) for each in call["arguments"]}
    kinds = {name: literal and literal[0] for name, literal in given.items()}
    flags = kinds.keys() & _FLAGS
    if kinds != {"": "STRING"} | dict.fromkeys(flags, "BOOLEAN") or len(given) < len(call["arguments"]):
        name = function_name(call)
        raise UsageError(
            f"{name}() takes a pattern in single quotes, and then `literal := true` or `across_breaks := true` "
            f"if they are wanted, as in {name}('refund*')."
        )
    texts = {name: literal[1] for name, literal in given.items() if literal}
    return Pattern(texts[""], **{flag: texts[flag] == "true" for flag in flags})


@contextmanager
def _streaming_texts(table: "pa.Table", content: Content) -> "Iterator[pa.RecordBatchReader]":
    """The table with the column `text`, a batch at a time. A failure to read is raised as it was, not as DuckDB's."""
    import pyarrow as pa

    texts, failures = content.texts(table["doc_id"].to_numpy()), []

    def batches() -> Iterator[pa.RecordBatch]:
        done = 0
        try:
            for some in texts:
                yield from table.slice(done, len(some)).append_column("text", some).to_batches()
                done += len(some)
        except Exception as failure:
            failures.append(failure)

    yield pa.RecordBatchReader.from_batches(table.schema.append(pa.field("text", pa.large_string())), batches())
    if failures:
        raise failures[0]
