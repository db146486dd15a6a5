"""OpenDocument workbooks, which the library for Excel's reads too."""

from termchurn.text.readers.formats.xlsx import cut, parse  # noqa: F401
from termchurn.text.readers.model import Format

FORMAT = Format(extensions=("ods",), unit="row")
