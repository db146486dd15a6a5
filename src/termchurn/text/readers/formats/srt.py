"""SubRip subtitles, from which WebVTT grew. One reader serves both."""

from termchurn.text.readers.formats.vtt import cut, parse  # noqa: F401
from termchurn.text.readers.model import Format

FORMAT = Format(extensions=("srt",), start=rb"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ --> ", holds="prose")
