"""Keeps an expression from treating a field of text as dates or numbers by accident.

As text, `10` comes before `9`, and `28/Dec/23` after `2024-01-01`. So where a field of text is ordered, or is compared
with a date or a number, it is read as `values.py` reads it, or else the expression is refused.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

import duckdb

from termchurn.errors import UsageError
from termchurn.sql.names import field_named, items_of, quoted
from termchurn.sql.periods import column_of, format_for
from termchurn.sql.syntax_tree import Node, Trees, children, constant, function_name, operands
from termchurn.sql.values import Reading, Unsettled, label

Kind = Literal["date", "number", "digits", "words"]
# The fields whose items the parameters of lambdas stand for.
Scope = Mapping[str, str]

_ORDERING = re.compile("COMPARE_(LESSTHAN|GREATERTHAN|(NOT_)?BETWEEN)")
_ORDERING_FUNCTIONS = re.compile("(list_|array_)?(min|max|least|greatest|(reverse_)?sort|median)")
# These give their first argument's value, or an item of it.
_PASSING = ("trim", "lower", "upper", "nullif", "ifnull", "list_first", "list_last", "list_extract", "unnest")
_ISO_DATE = re.compile(r"\d{4}-\d\d?(-\d\d?([T ].*)?)?")
_OTHER_DATE = re.compile(r"\d\d?[-/]\d\d?[-/]\d.*")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_TIME_TYPES = ("date", "timestamp", "datetime")
_NUMBER_TYPES = re.compile(r"\w*int(eger)?|double|float|decimal")


class Comparisons:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, documents: duckdb.DuckDBPyRelation, date_formats: tuple[str, ...]
    ) -> None:
        self._connection, self._documents, self._date_formats = connection, documents, date_formats
        self._trees = Trees(connection)
        self._types = dict(zip(documents.columns, documents.types, strict=True))
        self._readings: dict[tuple[str, str], Reading | None] = {}

    def settle(self, node: Node, scope: Scope) -> None:
        """Change the tree so that it compares values of the right type."""
        name = function_name(node)
        parts = operands(node)
        listed = self._field(parts[0], scope) if name and parts else None
        for child in children(node):
            is_lambda = child["class"] == "LAMBDA" and listed and "column_names" in child["lhs"]
            self.settle(child, {**scope, child["lhs"]["column_names"][0]: str(listed)} if is_lambda else scope)
        if node["type"].startswith("COMPARE_"):
            self._compare(parts, bool(_ORDERING.match(node["type"])), scope)
        elif node["type"] == "OPERATOR_CAST" and node["type_expr"].get("type_name", "").lower().startswith(_TIME_TYPES):
            self._read(node["child"], "dates", scope)
        ordered = [order["expression"] for order in node.get("orders") or ()]
        for part in ordered + (parts if name and _ORDERING_FUNCTIONS.fullmatch(name) else []):
            self._read(part, "order", scope)

    def explain(self, field: str) -> None:
        """Raise `Unsettled` if the field is text although it looks like dates or numbers."""
        if self._item_type(field) == "VARCHAR":
            self._reading(field, "type")

    def _compare(self, parts: list[Node], is_ordering: bool, scope: Scope) -> None:
        fields = [self._field(part, scope) for part in parts]
        for part, field in zip(parts, fields, strict=True):
            if field is None:
                continue
            others = [other for other in parts if other is not part]
            if self._item_type(field) in ("DATE", "TIMESTAMP"):
                self._require_iso_dates(field, others)
                continue
            is_text = self._item_type(field) == "VARCHAR"
            kinds = {self._kind(other, is_text) for other in others}
            if "date" in kinds:
                if self._read(part, "dates" if is_ordering or not is_text else "whole dates", scope):
                    self._complete_dates(field, others)
            elif is_text and "number" in kinds:
                self._read(part, "numbers", scope)
            elif is_text and is_ordering and kinds != {"words"}:
                is_read = self._read(part, "order", scope)
                if is_read and column_of(self._connection, self._table(field), field).looks_like_dates:
                    self._complete_dates(field, others)

    def _require_iso_dates(self, field: str, others: list[Node]) -> None:
        """DuckDB would read '01/02/24' as a day of the year 1."""
        for kind, text in filter(None, map(constant, others)):
            if kind == "STRING" and _OTHER_DATE.fullmatch(text):
                raise UsageError(f"Compare {field!r} with a date written as '2024-03-01', and not as {text!r}.")

    def _complete_dates(self, field: str, parts: list[Node]) -> None:
        """A year or a month stands for its first day."""
        self._require_iso_dates(field, parts)
        for part in parts:
            if (literal := constant(part)) and re.fullmatch(r"\d{4}(-\d\d?)?", literal[1]):
                self._trees.replace(part, f"'{literal[1]}{'-01' * (2 - literal[1].count('-'))}'")

    def _kind(self, node: Node, looks_closely: bool) -> Kind | None:
        """What a value is compared with. `digits` are a number in quotes."""
        if literal := constant(node):
            kind, text = literal
            if kind != "STRING":
                return "number" if kind in ("INTEGER", "NUMERIC") else "words"
            if _ISO_DATE.fullmatch(text):
                return "date"
            return "digits" if _NUMBER.fullmatch(text) else None if any(map(str.isdigit, text)) else "words"
        if looks_closely:
            # It cannot be bound alone if it names the parameter of a lambda, or the text.
            with suppress(duckdb.Error):
                found = self._documents.project(duckdb.SQLExpression(self._trees.sql(node))).types[0].id
                return "date" if found.startswith(_TIME_TYPES) else "number" if _NUMBER_TYPES.fullmatch(found) else None
        return None

    def _field(self, node: Node, scope: Scope) -> str | None:
        """The field whose value, or one of whose items, the node gives."""
        if node["class"] == "COLUMN_REF":
            name = node["column_names"][-1]
            return scope.get(name) or field_named(self._documents, name)
        if function_name(node) in _PASSING or node["type"] == "OPERATOR_COALESCE":
            return self._field(operands(node)[0], scope) if operands(node) else None
        if node["type"] == "ARRAY_EXTRACT" and (field := self._field(operands(node)[0], scope)):
            return field if self._types[field].id == "list" else None
        return None

    def _item_type(self, field: str) -> str:
        return str(self._types[field]).removesuffix("[]")

    def _read(self, node: Node, purpose: str, scope: Scope) -> bool:
        """Make the node give dates or numbers, if it is a field that needs that."""
        if (field := self._field(node, scope)) is None:
            return False
        kind = self._item_type(field)
        may_be_dates = kind in ("BIGINT", "DOUBLE") and purpose == "dates"
        if not (kind == "VARCHAR" or may_be_dates) or not (reading := self._reading(field, purpose)):
            return False
        written = f"({self._trees.sql(node)})"
        if self._types[field].id == "list" and node.get("column_names", [""])[-1].lower() == field.lower():
            self._trees.replace(node, f"list_transform({written}, lambda item: {reading(label('item', kind))})")
        else:
            self._trees.replace(node, reading(label(written, kind)))
        return True

    def _table(self, field: str) -> str:
        items = items_of(quoted(field), self._types[field])
        self._connection.register("compared_values", self._documents.project(f"{items} AS value"))
        return "compared_values"

    def _reading(self, field: str, purpose: str) -> Reading | None:
        if (field, purpose) not in self._readings:
            try:
                self._readings[field, purpose] = self._find_reading(field, purpose)
            except Unsettled as problem:
                raise Unsettled(f"{problem} To use it as text, write {quoted(field)}::VARCHAR.") from None
        return self._readings[field, purpose]

    def _find_reading(self, field: str, purpose: str) -> Reading | None:
        column = column_of(self._connection, table := self._table(field), field)
        if purpose == "type":
            return column.typed()
        if purpose == "order":
            return column.in_order()
        if purpose == "numbers":
            return column.numbers()
        if purpose == "whole dates" and (not column.looks_like_dates or column.starts_with_iso_dates):
            return None
        return column.dates(format_for(self._connection, table, field, self._date_formats), "year")
