"""Subtitles: the spoken words, without the repeats of rolling captions. A sentence runs on from cue to cue."""

import html
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Fault, Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.contract import Prose
from termchurn.readers.packing import cut_whole
from termchurn.readers.prose.division import read_prose
from termchurn.settings import Settings

# The lines of one cue.
Cue = list[str]

# A line with a cue's times, well formed or not.
_TIMES = r"^[ \t]*+\d[\d:.,]*+(?: *+-++>.*+|(?:[; ]++[\d:.]++)?(?<=:\d\d\.\d{3})$)"
_CUE_WITH_TEXT = re.compile(rf"{_TIMES}\n(?=.*\S)", re.MULTILINE)
_OWN_BLOCK = re.compile(rf"{_TIMES}|\A(?:NOTE|STYLE|REGION|WEBVTT|\d+\Z)", re.MULTILINE)
# A reading aid, a tag, a time, or a style of SubStation Alpha, which SRT files borrow. A bare `<` is text.
_UNSPOKEN = re.compile(r"<rt>[^<]*|</?(?i:[biucsv]|ruby|rt|lang|font|span|em|strong)\b[^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
_LINE_BREAK = re.compile(r"\n|<br */?>|\[br\]|(?<=</v>)|(?<!:)(?-i:\\N)", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)? ++([^<>]++)>")
# `Ann Lee: `, `>> ANN: ` or `[SPEAKER_01]: `.
_LABEL = re.compile(r"(?:>> ?|- ?)?\[?(?P<name>[^\W\d_][^:?!\[\]]{0,60})\]?(?::(?: |$)|：)")
# A name that starts this many lines shows that the file labels its speakers, even if most cues have no label.
_LEAST_TURNS = 3


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_whole(open_text(file, settings.encoding)[1], limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def prose(data: bytes) -> Prose:
        source = decoded(data, 1, settings.encoding).strip()
        written = _cue_texts(source, "vtt" if source.startswith("WEBVTT") else "sbv" if file.format == "sbv" else "srt")
        cues = _unrolled([lines for text in written if (lines := _spoken_lines(text))])
        voices = {html.unescape(voice).strip() for text in written for voice in _VOICE.findall(text)}
        names = set() if voices else _speakers(cues)
        language = re.search(r"^Language: *(\S+)", source.partition("\n\n")[0], re.MULTILINE)
        spoken = "\n".join(filter(None, (_without_label(line, names) for cue in cues for line in cue)))
        return Prose([spoken], {"language": language and language[1], "speakers": sorted(voices | names)})

    return read_prose(piece, settings, rejects, prose)


def _cue_texts(source: str, format: str) -> list[str]:
    source = "\n".join(map(str.strip, source.split("\n")))
    # The library would drop what follows a blank line inside a cue.
    blocks = re.split(r"\n\n+", source)
    source = "".join(("\n\n" if _OWN_BLOCK.search(block) else "\n") + block for block in blocks).strip()
    try:
        captions = list(webvtt.from_buffer(io.StringIO(source), format=format)) if source else []
    except (MalformedFileError, MalformedCaptionError) as problem:
        raise damaged("SRT, WebVTT or SBV", problem) from None
    # The library passes over a cue that it cannot read.
    if (missing := len(_CUE_WITH_TEXT.findall(source)) - len(captions)) > 0:
        raise Fault(f"{missing} cue(s) have a malformed time, or no blank line before them. Fix the file.")
    return [caption.raw_text for caption in captions]


def _spoken_lines(text: str) -> Cue:
    lines = (" ".join(html.unescape(_UNSPOKEN.sub("", line)).split()) for line in _LINE_BREAK.split(text))
    return list(filter(None, lines))


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Rolling captions repeat the lines above each new one. In any other file, a repeated line was said twice."""
    repeated = [0, *itertools.starmap(_overlap, itertools.pairwise(cues))]
    rolled = sum(0 < count < len(cue) for count, cue in zip(repeated, cues, strict=False))
    if 5 * rolled < len(cues):
        return cues
    return [cue[count:] for count, cue in zip(repeated, cues, strict=False) if cue[count:]]


def _overlap(before: Cue, cue: Cue) -> int:
    return next((count for count in range(min(len(before), len(cue), 9), 0, -1) if before[-count:] == cue[:count]), 0)


def _speakers(cues: list[Cue]) -> set[str]:
    """The labels that name who speaks. A lone `Warning: ` or `The point is: ` was spoken."""
    turns = Counter(label["name"].strip() for cue in cues for line in cue if (label := _LABEL.match(line)))
    labelled = sum(bool(_LABEL.match(cue[0])) for cue in cues)
    is_transcript = 2 * labelled >= len(cues) and (labelled > 1 or " " in "".join(turns))
    if is_transcript or any(count >= _LEAST_TURNS and _is_like_a_name(name) for name, count in turns.items()):
        return {name for name, count in turns.items() if _is_like_a_name(name) or (is_transcript and count > 1)}
    return set()


def _is_like_a_name(label: str) -> bool:
    first, *others = label.partition(" (")[0].split()
    return not others or not (first.islower() or others[-1].islower())


def _without_label(line: str, names: set[str]) -> str:
    label = _LABEL.match(line)
    return line[label.end() :] if label and label["name"].strip() in names else line
