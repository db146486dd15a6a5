"""Finds the records inside JSON such as `{"tickets": [...], "next_page": null}`, without holding the whole."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.readers.field_paths import MISSING, find, paths_in
from termchurn.readers.json.layout import ValueEnds
from termchurn.readers.suggestions import likely_text
from termchurn.settings import Settings

_CLOSERS = {ord("["): b"]", ord("{"): b"}"}
_KEY_BYTES = 1 << 10
_DEEPEST_GUESS = 3


def guess_records(head: bytes, settings: Settings) -> str | None:
    """The path of the records, if the file is one object that has no text of its own."""
    whole = _outline(head)
    if not isinstance(whole, dict) or any(find(whole, path) is not MISSING for path in settings.text_field):
        return None
    lists = dict(_lists_of_objects(whole, "", _DEEPEST_GUESS))
    found = [path for path, records in lists.items() if find(records, settings.text_field[0]) is not MISSING]
    if len(found) > 1:
        reason = f"records with text stand under several keys: {listing(found)}. Choose one with --records."
        raise Fault(reason, flags=("--records", found[0]))
    # With none, the error should suggest the text field of a record, and not of the whole file.
    likely = likely_text([whole], paths_in(whole), settings) or ""
    return next(iter(found or [path for path in lists if likely.startswith(f"{path}.")]), None)


def _outline(head: bytes) -> Any:
    """The file's only value, closed where `head` ends. None if there are more."""
    closers: list[bytes] = []
    end, missing = 0, b""
    for place in ValueEnds(in_array=False).brackets(head).tolist():
        if head[place] in _CLOSERS:
            closers.append(_CLOSERS[head[place]])
        elif closers[1:]:
            closers.pop()
            end, missing = place + 1, b"".join(closers[:64][::-1])
        elif head[place + 1 :].strip(b"; \t\n"):
            return None
        else:
            end, missing = place + 1, b""
    with suppress(ValueError, RecursionError):
        return json.loads(head[:end].decode(errors="replace").encode() + missing, strict=False)
    return None


def _lists_of_objects(value: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for name, inner in value.items():
        if isinstance(inner, dict) and depth:
            yield from _lists_of_objects(inner, f"{prefix}{name}.", depth - 1)
        elif isinstance(inner, list) and inner and isinstance(inner[0], dict):
            yield prefix + name, inner


def unwrapped(blocks: Iterator[bytes], path: str, is_guess: bool) -> Iterator[bytes]:
    """The items of each array at `path`, with a comma after each. Of all else only the line ends stay."""
    scanner = ValueEnds(in_array=False)
    # The key of each bracket that is open outside those arrays, and how many are open inside one.
    keys: list[str | None] = []
    inside = values = 0
    arrays: dict[str, None] = {}
    before = b""
    for block in blocks:
        parts: list[bytes] = []
        start = 0
        for place in scanner.brackets(block).tolist():
            is_opening = block[place] in _CLOSERS
            if inside:
                inside += 1 if is_opening else -1
                if not inside:
                    parts += block[start:place], b","
                    start = place + 1
            elif not is_opening:
                del keys[-1:]
            else:
                values += not keys
                keys.append(
                    _last_key(before + block[:place] if place < _KEY_BYTES else block[place - _KEY_BYTES : place])
                )
                if block[place] == ord("[") and len(keys) < 64:
                    here = ".".join(filter(None, keys))
                    if len(arrays) < 100 or here == path:
                        arrays[here] = None
                    if here == path:
                        parts.append(b"\n" * block.count(b"\n", start, place))
                        inside, start = 1, place + 1
                        keys.pop()
        if is_guess and values > 1:
            raise Fault(
                f"the file holds several objects. If the records are under {quoted(path)}, say so with --records."
            )
        yield b"".join([*parts, block[start:] if inside else b"\n" * block.count(b"\n", start)])
        before = (before + block[-_KEY_BYTES:])[-_KEY_BYTES:]
    if keys or inside:
        raise Fault("the JSON is truncated or broken, so nothing from here on can be read. Mend the file.")
    if values and path not in arrays:
        raise Fault(
            f"there is no array {quoted(path)}. The arrays are: {listing(filter(None, arrays))}. Check --records."
        )


def _last_key(text: bytes) -> str | None:
    """The key, if the text ends with one and its colon."""
    if not (text := text.rstrip()).endswith(b":"):
        return None
    with suppress(ValueError):
        return orjson.loads(b'"' + text[:-1].rstrip()[:-1].rpartition(b'"')[2] + b'"')
    return "?"
