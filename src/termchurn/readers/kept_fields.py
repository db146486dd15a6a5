"""The fields that a store keeps of each record: one flat JSON object, with all but the text and the id."""

import base64
import datetime
import json
import math
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any

import orjson

from termchurn.inputs.decoding import is_utf8
from termchurn.inputs.faults import Fault
from termchurn.readers.field_paths import MISSING, find, unprefixed, value_text
from termchurn.settings import Settings
from termchurn.settings.values import field_and_unit

MOST_VALUE_BYTES = 1000

_is_whole = ContextVar("is_whole", default=False)
_DEEPEST = 16
_FLAT = frozenset((str, int, float, bool, type(None), datetime.date, datetime.datetime))
_NESTED = frozenset((dict, list))
# What picks among the items of a list: `.0` or `[role=user]`.
_SELECTOR = re.compile(r"\.\d+(?=\.|$)|\[[^\]]*\]")


@contextmanager
def whole_values() -> Iterator[None]:
    """Keep each record as it is, with its text, for documents that are written out and not stored."""
    token = _is_whole.set(True)
    try:
        yield
    finally:
        _is_whole.reset(token)


def as_json(fields: dict[str, Any]) -> bytes:
    try:
        # A copy, since orjson's result keeps its whole buffer.
        return memoryview(orjson.dumps(fields, _as_written, orjson.OPT_NON_STR_KEYS)).tobytes()
    except TypeError:
        # orjson reads deeper nesting than it writes.
        return json.dumps(fields, default=_as_written, ensure_ascii=False, allow_nan=False).encode()


def keeps_fields(settings: Settings) -> bool:
    return _keeps_any(settings) or extra_field(settings) is not None


def is_wanted(name: str, settings: Settings) -> bool:
    """Whether a field is kept, by `--fields` or for `--group-by`."""
    return is_published(name, settings) or name.casefold() == (extra_field(settings) or "").casefold()


def is_published(name: str, settings: Settings) -> bool:
    """Whether `--fields` lets the field into the table `fields`. Naming an object names all that is in it."""
    return _keeps_any(settings) and (not settings.fields or any(_covers(path, name) for path in settings.fields))


def extra_field(settings: Settings) -> str | None:
    """The path of `--group-by`, if shards would not hold its values anyway."""
    if not settings.group_by:
        return None
    path, _ = field_and_unit(settings.group_by)
    is_taken = any(_covers(_SELECTOR.sub("", taken), path) for taken in (*settings.text_field, settings.id_field))
    return path if is_taken or _SELECTOR.search(path) or not is_published(path, settings) else None


def _keeps_any(settings: Settings) -> bool:
    return not settings.lean and settings.fields != ("none",)


def _covers(path: str, name: str) -> bool:
    if "*" in path.split("."):
        return fnmatchcase(f"{name}.".casefold(), f"{path}.*".casefold())
    return f"{name.strip()}.".casefold().startswith(f"{path}.".casefold())


class FieldKeeper:
    """Writes the fields of a piece's records as JSON, and remembers those that had a value too long to keep."""

    def __init__(self, settings: Settings) -> None:
        self.long_fields: set[str] = set()
        self.is_whole = _is_whole.get()
        self.most_bytes = sys.maxsize if self.is_whole else MOST_VALUE_BYTES
        self.extra = extra_field(settings)
        self._settings = settings
        self._names: dict[tuple[str, ...], list[str]] = {}

    def kept(self, names: Collection[str]) -> list[str]:
        """Those of a record's names that are fields."""
        if (found := self._names.get(key := tuple(names))) is None:
            paths = (*self._settings.text_field, self._settings.id_field)
            used = {path for path in paths if path in key}
            outer = [form for path in paths if path not in used for form in (path, _SELECTOR.sub("", path))]
            # If `a` is a plain string, the path `a.text` takes that string.
            used |= {path.removesuffix(".text") for path in (*paths, *outer)}
            found = self._names[key] = [
                name
                for name in key
                if name == self.extra
                or (
                    name.strip()
                    and name not in used
                    and not any(_covers(path, name) for path in outer)
                    and is_published(name, self._settings)
                )
            ]
        return found

    def json(self, record: dict[str, Any]) -> bytes:
        if self.is_whole:
            # What JSON cannot hold, such as half of a surrogate pair, is replaced in flattening.
            with suppress(TypeError, ValueError):
                return as_json(record)
        if self.extra:
            found = (find(record, path) for path in (self.extra, unprefixed(self.extra)))
            record = record | {self.extra: next((value for value in found if value is not MISSING), None)}
        if not _FLAT.issuperset(map(type, record.values())):
            record = _flattened(record, "", {}, _DEEPEST)
        names = self._names.get(tuple(record)) or self.kept(record)
        return self.flat_json({name: value for name in names if (value := record[name]) is not None})

    def flat_json(self, fields: dict[str, Any]) -> bytes:
        """For a record that is known to hold only fields, and no object."""
        # Most records have only short values and no NaN. Splitting at `,"`, which no string holds, shows that at once.
        try:
            data = orjson.dumps(fields)
            is_short = len(data) <= self.most_bytes or max(map(len, data.split(b',"'))) <= self.most_bytes
            if is_short and data.find(b"null") < 0:
                return memoryview(data).tobytes()
        except TypeError:
            pass
        return as_json(dict(self._short_values(fields)))

    def _short_values(self, flat: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in flat.items():
            label = str(value_text(name))
            is_texts = isinstance(value, list) and value and isinstance(value[0], str)
            if isinstance(value, str | bytes | list) and len(value) > self.most_bytes and not is_texts:
                self.long_fields.add(label)
                continue
            if isinstance(value, list):
                value = [item for item in map(_scalar, value) if item is not None]
                # The limit is on each string of a list, but on a vector of numbers as a whole.
                sizes = [len(item.encode()) for item in value if isinstance(item, str)]
                size = max(sizes) if sizes else len(orjson.dumps(value))
            else:
                value = _scalar(value)
                size = len(value.encode()) if isinstance(value, str) else 0
            if size > self.most_bytes:
                self.long_fields.add(label)
            elif value is not None:
                yield label, value


def _flattened(record: dict[str, Any], prefix: str, flat: dict[str, Any], depth: int) -> dict[str, Any]:
    """Add the record's values to `flat`, under dotted names. A list of objects gives a list for each name in them."""
    for name, value in record.items() if depth else ():
        kind = type(value)
        if kind is dict:
            _flattened(value, f"{prefix}{name}.", flat, depth - 1)
        elif kind is not list or _NESTED.isdisjoint(map(type, value)):
            if value is not None:
                flat[f"{prefix}{name}"] = value
        else:
            lists: dict[str, list[Any]] = {}
            for item in value:
                if type(item) is not list:
                    for inner, found in _flattened({name: item}, prefix, {}, depth - 1).items():
                        lists.setdefault(inner, []).extend(found if type(found) is list else [found])
            flat.update(lists)
    return flat


def _as_written(value: Any) -> Any:
    """Bytes that are not text become Base64, and a decimal that a float would round becomes text."""
    if isinstance(value, bytes):
        return value.decode() if is_utf8(value) else base64.b64encode(value).decode()
    found = _scalar(value)
    return str(value) if isinstance(value, Decimal) and Decimal(str(found or 0)) != value else found


def _scalar(value: Any) -> Any:
    """The value as JSON can hold it, or None."""
    if isinstance(value, Decimal):
        value = int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bytes) and b"\0" in value:
        return None
    with suppress(Fault):
        return value_text(value)
    return None
