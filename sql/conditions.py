"""The documents that meet a `--where` condition: a DuckDB expression over `fields`, and then `documents`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import duckdb

from termchurn.errors import UsageError

if TYPE_CHECKING:
    from termchurn.native import I64

_UNKNOWN_NAME = re.compile(r'(?:Referenced (?:column|table)|Could not find key) "(.*?)"')
_TEXT_LITERAL = re.compile(r"'[^']*'")
_DAY_AND_MONTH = r"\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?\b.*"
_USES_A_DATE = re.compile(r"'\d{4}(-\d\d|')|<(?!>)|(?<![<-])>|\bbetween\b", re.IGNORECASE)
_CONNECTIVE = re.compile(r"\s(?:and|or)\s", re.IGNORECASE)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def described_documents(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
    """One row per document, with its fields, and the columns of `documents` whose names they leave free."""
    try:
        fields = connection.sql("FROM fields").columns
    except duckdb.CatalogException:
        return connection.sql("FROM documents")
    taken = {name.lower() for name in fields}
    columns = [f"fields.{quoted(name)}" for name in fields if name != "doc_id"]
    columns += [f"documents.{name}" for name in connection.sql("FROM documents").columns if name not in taken]
    return connection.sql(f"SELECT doc_id, {', '.join(columns)} FROM documents LEFT JOIN fields USING (doc_id)")


def matching_documents(connection: duckdb.DuckDBPyConnection, condition: str) -> "I64":
    """Their sorted doc_ids. A condition that is wrong is a `UsageError`."""
    if not condition.strip():
        raise UsageError("The condition is empty. Give one such as `year >= 1990`, or leave it out.")
    documents = described_documents(connection)
    try:
        # An expression that is parsed by itself cannot reach into the statement around it.
        test = duckdb.SQLExpression(condition)
        named = documents.project(", ".join(["*", *_records_of_dotted_names(documents.columns)]))
        [kind] = named.project(test).types[:1]
        if kind.id != "boolean":
            raise UsageError(f"The condition {condition!r} gives a {kind}, and not true or false. Compare it: `x = 1`.")
        found = named.filter(test).project("doc_id::BIGINT AS doc_id").order("doc_id").fetchnumpy()["doc_id"]
    except (duckdb.ProgrammingError, duckdb.DataError) as problem:
        _refuse_ambiguous_dates(documents, condition)
        raise UsageError(_explained(condition, problem, documents)) from None
    for comparison in filter(_USES_A_DATE.search, _CONNECTIVE.split(condition)):
        _refuse_ambiguous_dates(documents, comparison)
    return found


def empty_slice(conditions: Sequence[str]) -> UsageError:
    met = "all of " * (len(conditions) > 1) + ", ".join(map(repr, conditions))
    return UsageError(f"The slice is empty: no document meets {met}. `termchurn fields` shows the commonest values.")


def no_such_field(name: str, documents: duckdb.DuckDBPyRelation) -> str:
    names = [name if re.fullmatch(r"[^\W\d][\w.]*", name) else quoted(name) for name in documents.columns]
    message = f"There is no field {name!r}. The fields are: {', '.join(names)}."
    if documents.columns[:3] == ["doc_id", "id", "path"]:
        message += " This run keeps none of the records' own. A new one will, if it is without --lean or --fields none."
    return message


def _records_of_dotted_names(names: list[str]) -> list[str]:
    """So that the field `user.country` needs no quotes."""
    tree: dict[str, Any] = {}
    for name in sorted(names, key=len):
        *parents, leaf = parts = name.lower().split(".")
        branch: Any = tree if all(parts) else None
        for parent in parents:
            # A field of the parent's own name keeps it.
            branch = branch.setdefault(parent, {}) if isinstance(branch, dict) else None
        if isinstance(branch, dict):
            branch[leaf] = quoted(name)

    def packed(node: dict[str, Any] | str) -> str:
        if isinstance(node, str):
            return node
        return f"struct_pack({', '.join(f'{quoted(key)} := {packed(inner)}' for key, inner in node.items())})"

    return [f"{packed(node)} AS {quoted(key)}" for key, node in tree.items() if isinstance(node, dict)]


def _refuse_ambiguous_dates(documents: duckdb.DuckDBPyRelation, condition: str) -> None:
    """Such a column stayed text, and comparing it as text would pick the wrong documents without a word."""
    code = _TEXT_LITERAL.sub("", condition).lower()
    if "strptime" in code:
        return
    for name, kind in zip(documents.columns, documents.types, strict=True):
        if str(kind).startswith("VARCHAR") and re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", code):
            column = quoted(name) + "[1]" * (kind.id == "list")
            looks = f"bool_and(regexp_full_match(nullif({column}, ''), '{_DAY_AND_MONTH}')), max({column})"
            [(are_dates, example)] = documents.aggregate(looks).fetchall()
            if are_dates:
                raise UsageError(
                    f"The field {name!r} is text, since dates such as {example!r} can be read in two ways. "
                    "Run termchurn again with --date-format, such as %d/%m/%Y or %m/%d/%Y."
                )


def _explained(condition: str, problem: duckdb.Error, documents: duckdb.DuckDBPyRelation) -> str:
    if unknown := _UNKNOWN_NAME.search(str(problem)):
        return f"{no_such_field(unknown[1], documents)} Text goes in single quotes, as in party = 'Whig'."
    # What follows would quote the statement that was built around the condition.
    cause = re.split(r"\n\s*(?:LINE \d|Candidate)", str(problem))[0].strip()
    return f"Cannot use the condition {condition!r}. {cause}"
