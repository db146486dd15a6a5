"""Tab-separated values: CSV, where a tab is the likeliest delimiter."""

from termchurn.text.readers.formats.csv import cut, parse  # noqa: F401
from termchurn.text.readers.model import Format

FORMAT = Format(extensions=("tsv", "tab"))
