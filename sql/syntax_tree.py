"""An expression as the tree that DuckDB's own parser gives, which can be changed and turned back into SQL."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import duckdb

# As `json_serialize_sql` writes it. An expression has a `class`, such as COLUMN_REF, and a finer `type`.
Node = dict[str, Any]


class Trees:
    """Text that is more than an expression is refused, so that it cannot reach into the statement around it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def expression(self, text: str) -> Node:
        query = self._query(f"SELECT {text}")
        if len(query["select_list"]) > 1 or query["modifiers"]:
            raise duckdb.ParserException("This is more than one expression.")
        return query["select_list"][0]

    def ordering(self, text: str) -> Node:
        """The tree of an `ORDER BY` list, whose `orders` each have an `expression`."""
        ordering, *others = self._query(f"SELECT NULL ORDER BY {text}")["modifiers"]
        if others:
            raise duckdb.ParserException("This is more than an ORDER BY list.")
        return ordering

    def sql(self, node: Node) -> str:
        """The text of an expression or an ordering, without any alias."""
        is_ordering = node["type"] == "ORDER_MODIFIER"
        query = self._empty_query | ({"modifiers": [node]} if is_ordering else {"select_list": [node | {"alias": ""}]})
        statements = json.dumps({"error": False, "statements": [{"node": query}]})
        [(text,)] = self._connection.execute("SELECT json_deserialize_sql(?)", [statements]).fetchall()
        return text.removeprefix("SELECT NULL ORDER BY " if is_ordering else "SELECT ")

    def replace(self, node: Node, text: str) -> None:
        replacement = self.expression(text) | {"alias": node.get("alias", "")}
        node.clear()
        node.update(replacement)

    @cached_property
    def _empty_query(self) -> Node:
        return self._query("SELECT NULL")

    def _query(self, text: str) -> Node:
        [(serialized,)] = self._connection.execute("SELECT json_serialize_sql(?)", [text]).fetchall()
        if (parsed := json.loads(serialized))["error"]:
            raise duckdb.ParserException(parsed["error_message"])
        query, *others = (statement["node"] for statement in parsed["statements"])
        clauses = ("where_clause", "group_expressions", "group_sets", "having", "qualify", "sample")
        if (
            others
            or query["type"] != "SELECT_NODE"
            or query["from_table"]["type"] != "EMPTY"
            or any(map(query.get, clauses))
        ):
            raise duckdb.ParserException("This is more than an expression.")
        return query


def children(node: Node) -> Iterator[Node]:
    """The expressions just below a node."""
    for value in node.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from [item] if "class" in item else children(item)


def walk(node: Node) -> Iterator[Node]:
    """A node and all expressions below it. One that is replaced when it is met is followed into its new form."""
    yield node
    for child in children(node):
        yield from walk(child)


def function_name(node: Node) -> str | None:
    return node["function_name"].lower() if node.get("class") in ("FUNCTION", "WINDOW") else None


def operands(node: Node) -> list[Node]:
    """The arguments of a function, or what an operator or a comparison applies to."""
    return [argument["expression"] for argument in node["arguments"]] if function_name(node) else list(children(node))


def constant(node: Node) -> tuple[str, str] | None:
    """The kind, such as STRING or INTEGER, and the text of a literal."""
    return (node["literal"]["kind"], node["literal"].get("text", "")) if node.get("class") == "CONSTANT" else None
