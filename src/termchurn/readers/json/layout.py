"""Tells where a JSON file has its records, from its start. Text found elsewhere later is an error."""

import collections
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.readers.field_paths import first_step
from termchurn.readers.json.containers import Keys, unwrapped
from termchurn.settings import Settings

_ARRAY_OF_OBJECTS = re.compile(rb"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(rb'\s*\{(?:[ \t]*|[^\n]*,[ \t]*)\n\s*"')


def records_of(head: bytes, blocks: Iterator[bytes], format: str, settings: Settings) -> Iterator[bytes] | None:
    """The records with a comma after each, or None if they stand one a line."""
    if settings.records and head.strip():
        return unwrapped(blocks, settings.records, settings.id_field, lambda _: None)
    if _ARRAY_OF_OBJECTS.match(head) or (format == "json" and head.lstrip().startswith(b"[")):
        return unwrapped(blocks, "", settings.id_field, _watch("", settings))
    if format == "json" and (path := _likely_path(head, settings)):
        return unwrapped(blocks, path, settings.id_field, _watch(path, settings))
    return unwrapped(blocks, "", settings.id_field, lambda _: None) if _INDENTED_OBJECT.match(head) else None


def _array_of(keys: Keys) -> str | None:
    """The path of the outermost array, if this is a key of one of its objects."""
    return ".".join(map(str, keys[:-2])) if len(keys) > 2 and keys[-2] is None and None not in keys[:-2] else None


def _is_text(keys: Keys, settings: Settings) -> bool:
    return bool(keys) and any(first_step(path, ["*", str(keys[-1])]) for path in settings.text_field)


def _likely_path(head: bytes, settings: Settings) -> str | None:
    """The array with the text field, if the file is one object that has no text of its own."""
    seen: list[Keys] = []

    def see(keys: Keys) -> None:
        if (len(keys) == 1 and _is_text(keys, settings)) or (seen and not keys):
            seen.clear()
            raise Fault("the file is not one object around its records")
        seen.append(keys)

    with suppress(Fault):
        list(unwrapped(iter([head]), "\0\0", "", see))
    if ("columns",) in seen and ("data",) in seen and not any(map(_array_of, seen)):
        raise Fault('the file has the "split" layout of pandas. Save the table with orient="records".')
    texts = [keys for keys in seen if _is_text(keys, settings)]
    if path := next(filter(None, map(_array_of, texts)), None):
        return path
    if len(keyed := [keys for keys in texts if None not in keys]) > 1:
        path = ".".join([*map(str, keyed[0][:-2]), "*"])
        raise Fault("the records seem to be the values of an object. Say so with --records.", flags=("--records", path))
    # The error should then suggest the text field of a record, and not of the whole file.
    arrays = collections.Counter(filter(None, map(_array_of, seen)))
    return next((path for path, count in arrays.items() if 2 * count >= len(seen)), None)


def _watch(path: str, settings: Settings) -> Callable[[Keys], None]:
    """A callback that refuses text or a second value outside the records, which would otherwise be lost."""
    values = iter([True])

    def see(keys: Keys) -> None:
        if not keys and not next(values, False):
            remedy = f"If the records are under {quoted(path)}, give --records" if path else "Save just one array"
            raise Fault(f"the JSON ends here, but the file goes on. {remedy}.")
        if (other := keys[0] if len(keys) == 1 else _array_of(keys)) and _is_text(keys, settings):
            reason = f"records with text stand under several keys: {listing([path, other])}."
            raise Fault(f"{reason} Choose one with --records, or all with a * in it.", flags=("--records", path))

    return see
