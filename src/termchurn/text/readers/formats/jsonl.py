"""JSON lines. Such a file may hold any layout of JSON, so one reader serves both."""

from termchurn.text.readers.formats.json import cut, parse  # noqa: F401
from termchurn.text.readers.model import Format

FORMAT = Format(extensions=("jsonl", "ndjson"))
