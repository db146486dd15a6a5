"""Writes any corpus as the benchmarks take it: a document a line, with single spaces between tokens."""

import tempfile
from pathlib import Path
from typing import Any

import click

from termchurn.bounds import Bounds
from termchurn.cli.flags import settings_flags
from termchurn.compute.budget import LARGEST_DOCUMENT_BYTES
from termchurn.inputs.gathering import gather
from termchurn.readers import cut, parse
from termchurn.settings import READING, Settings
from termchurn.tokens import tokenize
from termchurn.tokens.kernels.constants import BREAK_BYTE, LONGEST_TOKEN_BYTES


@click.command(help=__doc__)
@click.argument("inputs", nargs=-1, required=True, type=Path)
@click.argument("out", type=click.File("wb"))
@settings_flags(READING)
def main(inputs: tuple[Path, ...], out: Any, **flags: Any) -> None:
    settings = Settings.from_keywords(**flags)
    with tempfile.TemporaryDirectory() as spool:
        for file in gather(inputs, settings, Path(spool)):
            for piece in cut(file, settings, Bounds.piece_bytes, LARGEST_DOCUMENT_BYTES):
                texts = tokenize(parse(file, piece, settings, LARGEST_DOCUMENT_BYTES).texts, settings)
                for number in range(len(texts)):
                    tokens = texts[number].replace(bytes([BREAK_BYTE]), b" ").split()
                    if tokens := [token for token in tokens if len(token) <= LONGEST_TOKEN_BYTES]:
                        out.write(b" ".join(tokens) + b"\n")


if __name__ == "__main__":
    main()
