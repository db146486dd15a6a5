"""Finds a field in a record, and gives its value as text."""

import datetime
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any
from uuid import UUID

from termchurn.inputs.decoding import is_utf8
from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.tokens.kernels.constants import BREAK_BYTE

TEXT_BREAK = bytes([BREAK_BYTE])
MISSING: Any = object()

_CHOICE = re.compile(r"""\[(?P<name>[^=\]]+)(?:=["']?(?P<value>[^\]]*?)["']?)?\]\.?""")
_WORDLESS_PART = re.compile("image|audio|video|file|document|tool|function|thinking", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def match_name(wanted: str, names: Collection[str]) -> str | None:
    """The name itself, or else the only one that differs from it just in letter case or outer spaces."""
    if wanted in names:
        return wanted
    folded = wanted.strip().casefold()
    alike = {name for name in names if str(name).strip().casefold() == folded}
    return alike.pop() if len(alike) == 1 else None


def first_step(path: str, names: Collection[str]) -> tuple[str, str] | None:
    """The name that a dotted path starts with, and the rest of the path. A name may itself hold dots."""
    start = path
    while start:
        if (name := match_name(start, names)) is not None:
            return name, path[len(start) :].removeprefix(".")
        start = start[: max(start.rfind("."), start.rfind("["), 0)]
    return None


def find(value: Any, path: str) -> Any:
    """The value at a dotted path, or `MISSING`.

    In a list, a number picks one item, `[name=value]` picks those that have that value, and a name looks in each.
    In an object, `*` picks every value.
    """
    if not path or value is None:
        return value
    if isinstance(value, list) and (choice := _CHOICE.match(path)):
        return _chosen(value, choice["name"], choice["value"], path[choice.end() :])
    if isinstance(value, dict):
        if path in value:
            return value[path]
        if path.partition(".")[0] == "*":
            found = [inner for item in value.values() if (inner := find(item, path[2:])) is not MISSING]
            return found if found or not value else MISSING
        step = first_step(path, value)
        return find(value[step[0]], step[1]) if step else MISSING
    if isinstance(value, list):
        index, _, rest = path.partition(".")
        if index.isdecimal():
            return find(value[int(index)], rest) if int(index) < len(value) else None
        found = [inner for item in value if not isinstance(item, list) and (inner := find(item, path)) is not MISSING]
        return found if found or not value else MISSING
    # Chat exports write a part that has only text as a plain string.
    return value if path == "text" and isinstance(value, str | bytes) else MISSING


def _chosen(items: list[Any], name: str, wanted: str | None, rest: str) -> Any:
    if wanted is None:
        return find(items, f"{name}.{rest}") if name.isdecimal() else MISSING
    values = [find(item, name) for item in items]
    if items and all(value is MISSING for value in values):
        return MISSING
    single = [None if value is MISSING or isinstance(value, dict | list) else value_text(value) for value in values]
    return find([item for item, value in zip(items, single, strict=True) if value == wanted], rest)


def unprefixed(path: str) -> str:
    """XML's fields are named without their namespace: `dc:date` is `date`."""
    return ".".join(name.rpartition(":")[2] for name in path.split("."))


def missing_field(path: str, names: Collection[str], flag: str) -> Fault:
    return Fault(f"there is no field {quoted(path)}. The fields are: {listing(names)}. Name one with {flag}.")


def paths_in(record: dict[str, Any], depth: int = 3) -> list[str]:
    paths = []
    for name, value in record.items():
        inner = value[0] if isinstance(value, list) and value else value
        nested = paths_in(inner, depth - 1) if depth and isinstance(inner, dict) else []
        paths += [f"{name}.{path}" for path in nested] or [str(name)]
    return paths


def value_text(value: Any) -> str | None:
    """A single value as text. Null and NaN have none."""
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair, as in a post that was cut inside an emoji.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or value != value:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, int | float | Decimal | UUID | datetime.date | datetime.time):
        return str(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise Fault("a field holds bytes that are not UTF-8. Decode the column, and save it as text.") from None
    raise Fault(f"{quoted(value)} is not a single value. Name a part of it with a dotted path, such as a.b or a.0.")


def text_of(value: Any, path: str) -> bytes:
    """A field's text as UTF-8, with a break between the items of a list."""
    return TEXT_BREAK.join(map(_encoded, text_parts(value, path)))


def text_parts(value: Any, path: str) -> Iterator[Any]:
    """An item may be a typed part, as in a chat: its `text` counts, and a picture or a tool call has none."""
    pending, whole = [value], value
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            if value is not whole and value.get("text") is not None:
                pending.append(value["text"])
            elif value is whole or not _WORDLESS_PART.search(str(value.get("type"))):
                raise Fault(
                    f"the field {quoted(path)} holds an object, not text. Give --text-field one of: "
                    f"{listing([f'{path}.*', *paths_in({path: value})], 9)}. If it is a column, as in the default "
                    'layout of pandas, save the table with orient="records".'
                )
        elif isinstance(value, bool):
            raise Fault(f"the field {quoted(path)} holds true or false, not text. Name another with --text-field.")
        elif value is not None:
            yield value


def _encoded(value: Any) -> bytes:
    try:
        return str.encode(value)
    except (TypeError, UnicodeEncodeError):
        return value if isinstance(value, bytes) and is_utf8(value) else (value_text(value) or "").encode()
