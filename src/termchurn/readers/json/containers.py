"""Takes records out of the arrays and objects that hold them, without parsing them or holding the whole.

ijson would parse them all in the one process that cuts. It also gives no lines, and refuses the NaN that Python writes.
"""

import json
import re
from collections.abc import Callable, Iterator

import numpy as np

from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.native import I64

# The keys that lead to a value. None stands for an item of an array.
Keys = tuple[str | None, ...]

_STEP = np.zeros(256, np.int64)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1
_KEY_BYTES = 1 << 12
_DEEPEST = 64


class Marks:
    """Finds the brackets and the `separators` of a stream's blocks that are outside strings."""

    def __init__(self, separators: bytes = b",") -> None:
        self._is_mark = bytes(byte in b'"[]{}' + separators for byte in range(256))
        self.depth, self._in_string, self._escaped = 0, False, False

    def __call__(self, block: bytes) -> tuple[I64, I64]:
        """The offsets of the marks in this block, and how many brackets are open after each."""
        if self._escaped and block:
            block, self._escaped = b" " + block[1:], False
        if b"\\" in block:
            block = block.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
            self._escaped = block.endswith(b"\\")
        places = np.frombuffer(block.translate(self._is_mark), np.bool_).nonzero()[0]
        is_quote = (marks := np.frombuffer(block, np.uint8)[places]) == ord('"')
        is_outside = ~(np.logical_xor.accumulate(is_quote) ^ self._in_string | is_quote)
        depths = self.depth + _STEP[marks[is_outside]].cumsum()
        self._in_string ^= bool(np.count_nonzero(is_quote) % 2)
        self.depth = int(depths[-1]) if len(depths) else self.depth
        return places[is_outside], depths

    def record_ends(self, block: bytes) -> I64:
        """A scanner for what `unwrapped` gives."""
        places, depths = self(block)
        places = places[depths == 0]
        return places[np.frombuffer(block, np.uint8)[places] == ord(",")] + 1


def unwrapped(blocks: Iterator[bytes], path: str, id_field: str, see: Callable[[Keys], None]) -> Iterator[bytes]:
    """The records at `path`, with a comma after each. Outside them only line ends stay, and `see` gets each key.

    A record is an item of an array. If the path is empty or ends in `*`, so is an object, whose key becomes its id.
    """
    wanted = re.compile(re.escape(path).replace(r"\*", "[^\0]*").replace(r"\.", "[.\0]"))
    marks, keys, passed, is_keyed = Marks(b",:"), list[str | None](), b"", path.endswith("*")
    # The depth of the brackets that hold the present records, or 0 if there are none.
    level, is_object, is_found, arrays = 0, False, False, dict[str, None]()
    for block in blocks:
        (places, depths), parts, start = marks(block), list[bytes](), 0
        if level and (depths >= level).all():
            yield block
            continue
        for place, depth in zip(places.tolist(), depths.tolist(), strict=True):
            if 0 < level <= depth:
                continue
            mark, text, start = block[place : place + 1], block[start:place], place + 1
            if level:
                parts += text, mark * is_object, b","
                level = 0
                continue
            parts.append(b"\n" * text.count(b"\n"))
            text, passed = (passed + text).strip(b"; \t\n"), b""
            if len(keys) > _DEEPEST or not (keys or (mark in b"[{," and not text)):
                yield b"".join(parts)
                raise Fault("the JSON is broken here, or nests too deep around its records. Fix the file.")
            if mark == b":":
                keys[-1] = _key(text)
            if mark == b":" or not (keys or mark == b","):
                see(tuple(keys))
            is_wanted = keys[-1] is not None and wanted.fullmatch("\0".join(filter(None, keys))) if keys else not path
            if is_wanted and (mark == b"[" or (mark == b"{" and (is_keyed or not path))):
                level, is_object, is_found = depth, mark == b"{", True
                parts.append((json.dumps({id_field: keys[-1]})[:-1] + "," if keys else "{").encode() * is_object)
            elif mark in b"[{":
                if mark == b"[" and len(arrays) < 100:
                    arrays[".".join(filter(None, keys))] = None
                keys.append(None if mark == b"[" else "")
            elif mark != b":":
                # A bare value is passed on as an empty string, which `parse` refuses as a record.
                parts.append(b'"",' if is_wanted and is_keyed and text else b"")
                del keys[depth:]
        rest = block[start:]
        passed = b"" if level else (passed + rest).lstrip()[:_KEY_BYTES]
        yield b"".join([*parts, rest if level else b"\n" * rest.count(b"\n")])
    if marks.depth or passed.strip(b"; \t\n"):
        raise Fault("the JSON is truncated or broken, so nothing from here on can be read. Fix the file.")
    if not is_found:
        remedy = "Check --records. For the values of an object, end it with *."
        raise Fault(f"there is no array {quoted(path)}. The arrays are: {listing(filter(None, arrays))}. {remedy}")


def _key(text: bytes) -> str:
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        return "?"
