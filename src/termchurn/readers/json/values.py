"""Parses the JSON records that orjson refuses, would round, or would need too much memory for."""

import io
import json
import re
from collections.abc import Callable
from typing import Any

from termchurn.inputs.decoding import decoded
from termchurn.inputs.faults import Fault
from termchurn.readers.field_paths import first_step, text_of

# As a str, a text with one emoji takes four bytes a letter. So a longer string goes to UTF-8 a part at a time.
LONG_STRING_BYTES = 1 << 22

# What a number with a point or an exponent becomes.
Decimals = Callable[[str], object]

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.?)*+("?)', re.DOTALL)
_STRING_PART = re.compile(
    rb"(?:[^\\]{1,1000}+[\x80-\xbf]{0,3}+|\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.){1,1000}+", re.DOTALL
)
# A number that no program writes. With an index after it, it stands in for a long string.
_STAND_IN = "-0.0e-0000000000"


def may_be_rounded(record: bytes) -> bool:
    """Whether it may hold an integer of over 64 bits, which orjson turns into a float."""
    digits = record.translate(_DIGITS_AS_ZEROS)
    return b"0" * 20 in digits or b"-" + b"0" * 19 in digits


def lenient(
    record: bytes, line: int, encoding: str, long_strings: list[bytes] | None = None, decimal: Decimals = float
) -> Any:
    """Parse a record, allowing what Python writes but JSON forbids: NaN, Infinity and halves of surrogate pairs."""

    def number(text: str) -> Any:
        if long_strings and text.startswith(_STAND_IN):
            return long_strings[int(text.removeprefix(_STAND_IN))]
        return decimal(text)

    try:
        return json.loads(decoded(record, line, encoding), strict=False, parse_float=number)
    except RecursionError:
        raise Fault("this record is nested deeper than the limit of 1,024 levels. Flatten it.") from None
    except json.JSONDecodeError as problem:
        place = f"line {line + problem.lineno - 1}, " * (problem.lineno > 1) + f"column {problem.colno}"
        cause = problem.msg.removesuffix(" at") + (f" at {place}" if long_strings is None else "")
        raise Fault(f"this record is not valid JSON ({cause}). Fix it, or check --format.") from None
    except (ValueError, IndexError):
        raise Fault("this record holds a number with too many digits. Put it in quotes.") from None


def large(record: memoryview, line: int, encoding: str, decimal: Decimals = float) -> Any:
    """The record, with its long strings as UTF-8 bytes."""
    outline: list[bytes | memoryview] = []
    strings: list[bytes] = []
    at = 0
    for string in _STRING.finditer(record):
        if string.end() - string.start() > LONG_STRING_BYTES:
            if not string[1]:
                raise Fault("this record is not valid JSON (a string is never closed). Fix it.")
            text = io.BytesIO()
            for part in _STRING_PART.finditer(record, string.start() + 1, string.end() - 1):
                text.write(text_of(lenient(b'"%s"' % part[0], line, encoding, []), ""))
            outline += record[at : string.start()], f"{_STAND_IN}{len(strings)}".encode()
            strings.append(text.getvalue())
            at = string.end()
    return lenient(b"".join([*outline, record[at:]]), line, encoding, strings, decimal)


def restore_id(record: dict[str, Any], data: memoryview, path: str, line: int, encoding: str) -> None:
    """Put the id in the record as `data` has it, since 1.10 is not the id 1.1. But pandas writes the id 2 as 2.0."""
    written = large(data, line, encoding, lambda number: number.removesuffix(".0"))
    while step := first_step(path, record):
        name, path = step
        if not isinstance(record[name], dict):
            record[name] = written[name]
            return
        record, written = record[name], written[name]
