"""Subtitles: the spoken words, once. A sentence runs on from cue to cue."""

import html
import io
import itertools
import re
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Fault, Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.prose.division import Prose, cut_whole, read_prose
from termchurn.settings import Settings

_TIMING = re.compile(r"^[ \t]*\d[\d:.,]* *-+>", re.MULTILINE)
# A reading aid, a tag, a time, or a style of SubStation Alpha, which SRT files borrow. A bare `<` is text.
_UNSPOKEN = re.compile(r"<rt>[^<]*|</?(?i:[biucsv]|ruby|rt|lang|font|span|em|strong)\b[^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
_LINE_BREAK = re.compile(r"\n|<br */?>|(?<=</v>)|(?<!:)(?-i:\\N)", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)? +([^<>]+)>")


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_whole(file, open_text(file, settings.encoding)[1], settings, limit)


def parse(file: InputFile, piece: Piece[str | None], settings: Settings, rejects: Rejects) -> Documents:
    return read_prose(piece, settings, rejects, lambda data: _prose(decoded(data, 1, settings.encoding).strip()))


def _prose(source: str) -> Prose:
    is_vtt = source.startswith("WEBVTT")
    if not is_vtt:
        source = "\n".join(map(str.strip, source.split("\n")))
    try:
        captions = list(webvtt.from_buffer(io.StringIO(source), format="vtt" if is_vtt else "srt")) if source else []
    except (MalformedFileError, MalformedCaptionError) as problem:
        raise damaged("SRT or WebVTT", problem) from None
    _check_all_read(source, len(captions))
    written = [caption.raw_text for caption in captions]
    cues = [[line for line in map(_words, _LINE_BREAK.split(cue)) if line] for cue in written]
    language = re.search(r"^Language: *(\S+)", source.partition("\n\n")[0], re.MULTILINE)
    speakers = sorted({voice.strip() for cue in written for voice in _VOICE.findall(cue)})
    lines = [line for cue in _unrolled([cue for cue in cues if cue]) for line in cue]
    return ["\n".join(lines)], {"language": language and language[1], "speakers": speakers}


def _check_all_read(source: str, read: int) -> None:
    """The library passes over a cue that it cannot read, and over an empty one."""
    followers = (source[timing.end() : timing.end() + 500].split("\n")[1:2] for timing in _TIMING.finditer(source))
    if (missing := sum(bool("".join(line).strip()) for line in followers) - read) > 0:
        raise Fault(f"{missing} cue(s) have a malformed time, or no blank line before them. Mend the file.")


def _words(line: str) -> str:
    return " ".join(html.unescape(_UNSPOKEN.sub("", line)).split())


def _unrolled(cues: list[list[str]]) -> list[list[str]]:
    """Rolling captions repeat the lines above each new one. In any other file, a repeated line was said twice."""
    repeated = [0, *itertools.starmap(_overlap, itertools.pairwise(cues))]
    rolled = sum(0 < count < len(cue) for count, cue in zip(repeated, cues, strict=False))
    return [cue[count:] for count, cue in zip(repeated, cues, strict=False)] if 5 * rolled >= len(cues) else cues


def _overlap(before: list[str], cue: list[str]) -> int:
    return next((count for count in range(min(len(before), len(cue), 9), 0, -1) if before[-count:] == cue[:count]), 0)
