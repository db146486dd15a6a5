"""A file for each format, which `--format` names. A new format needs no change anywhere else.

Each has three things:

    FORMAT = Format(extensions=("csv",))
    def cut(file, settings, piece_bytes, limit) -> Iterator[Piece]    # Streams the file. One process does this.
    def parse(file, piece, settings, rejects) -> Documents            # Reads one piece. Any worker does this.

`FORMAT` holds only literals, because it is read from the source: finding files loads no reader, nor its libraries.
"""

import ast
import functools
import importlib
from pathlib import Path
from types import ModuleType

from termchurn.text.readers.model import Format


@functools.cache
def declarations() -> dict[str, Format]:
    found = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        if source := path.read_text(encoding="utf-8").partition("\nFORMAT = ")[2].partition("\n\n")[0]:
            keywords = ast.parse(source, mode="eval").body.keywords  # type: ignore[attr-defined]
            found[path.stem] = Format(**{keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords})
    return found


@functools.cache
def reader(format: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{format}")
