"""A slice as an address gives it, and the SQL condition that this stands for.

    is.party=Whig&is.party=Democratic   any of these values
    from.year=1960&to.year=1969         a range, with both its ends
    at.date:month=2024-03               one point of a trend
    mentions=refund&omits=duplicate     with a hit of one pattern, and none of another
    where=tokens>100                    any condition

The picker's inputs have these names, so a form makes the address. All of them must hold.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from duckdb import ConstantExpression

from termchurn.errors import UsageError
from termchurn.sql.names import quoted
from termchurn.sql.periods import NO_GROUP, PERIOD_FORMATS
from termchurn.sql.values import label

# The second slice of a comparison has this before its names.
OTHER = "vs."

_NAME = re.compile(r"where|mentions|omits|(is|from|to|at)\..+", re.DOTALL)
_LABELS = {"is": "{}: {}", "at": "{}: {}", "from": "{} from {}", "to": "{} up to {}", "where": "{1}"}
_LABELS |= {"mentions": "mentions {1}", "omits": "does not mention {1}"}


@dataclass(frozen=True)
class Filters:
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def among(cls, parameters: Iterable[tuple[str, str]], prefix: str = "") -> "Filters":
        own = [(name.removeprefix(prefix), value) for name, value in parameters if name.startswith(prefix)]
        return cls(tuple(dict.fromkeys(pair for pair in own if _NAME.fullmatch(pair[0]) and pair[1].strip())))

    def __bool__(self) -> bool:
        return bool(self.pairs)

    def __getitem__(self, name: str) -> list[str]:
        return [value for own, value in self.pairs if own == name]

    def without(self, name: str) -> "Filters":
        return Filters(tuple(pair for pair in self.pairs if pair[0] != name))

    def shared_with(self, other: "Filters") -> "Filters":
        return Filters(tuple(pair for pair in self.pairs if self[pair[0]] == other[pair[0]]))

    def at(self, by: str, bucket: str) -> "Filters":
        """Those of its documents that a trend counts in this bucket."""
        return Filters((*self.without(f"at.{by}").pairs, (f"at.{by}", bucket)))

    def also(self, condition: str) -> "Filters":
        return Filters((*self.pairs, ("where", condition)))

    def as_other(self) -> dict[str, list[str]]:
        return {OTHER + name: self[name] for name in self.names}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.pairs))

    def label(self, name: str) -> str:
        kind, _, field = name.partition(".")
        return _LABELS[kind].format(field, (" and " if kind in ("where", "mentions") else " or ").join(self[name]))

    def condition(self, types: Mapping[str, str]) -> str:
        """`types` has each field's SQL type."""
        # A line's end closes a comment in the visitor's own SQL.
        written = [f"({value}\n)" if "--" in value else f"({value})" for value in self["where"]]
        return " AND ".join([_test(name, self[name], types) for name in self.names if name != "where"] + written)


def is_filter(name: str, has_other: bool) -> bool:
    return bool(_NAME.fullmatch(name.removeprefix(OTHER) if has_other else name))


def _test(name: str, values: list[str], types: Mapping[str, str]) -> str:
    kind, _, field = name.partition(".")
    if not field:
        return " AND ".join(f"{'NOT ' * (kind == 'omits')}has({ConstantExpression(value)})" for value in values)
    unit = ""
    if field not in types and field.rpartition(":")[2] in PERIOD_FORMATS:
        field, _, unit = field.rpartition(":")
    if field not in types:
        raise UsageError(f"This run has no field {field!r}. Its fields are: {', '.join(types)}.")
    column, is_list = quoted(field), types[field].endswith("[]")
    item = "item" if is_list else column
    sign = {"from": ">=", "to": "<="}.get(kind, "=")
    if unit and types[field].startswith(("DATE", "TIMESTAMP")):
        item = f"strftime({item}, '{PERIOD_FORMATS[unit]}')"
    elif sign == "=":
        # As `fields` and `trend` name a value of any type.
        item = label(item, types[field].removesuffix("[]"))
    elif types[field].startswith("TIMESTAMP"):
        item += "::DATE"
    test = " OR ".join(f"{item} {sign} {ConstantExpression(value.strip())}" for value in values)
    if is_list:
        test = f"len(list_filter({column}, lambda item: {test})) > 0"
    if NO_GROUP in values:
        test += f" OR coalesce(list_count({column}), 0) = 0" if is_list else f" OR {column} IS NULL"
    return f"({test})" if " OR " in test else test
