"""How readers report bad input: as an error, or with `--on-error skip` as a reject."""

import reprlib
import shlex
from collections.abc import Iterable, Sequence

from termchurn.errors import InputError
from termchurn.escaping import printable
from termchurn.formats import FORMATS
from termchurn.inputs.files import InputFile, Unreadable
from termchurn.settings import Settings

# Starts the suggested command. Quoted input cannot imitate it, since line ends in input are escaped.
_TRY = "\nTry: termchurn "


class Fault(Exception):
    """Why some input cannot be read, and the remedy. The code that catches it adds the file's name.

    `flags` are the flags with which the input would probably be read, each followed by its value.
    """

    def __init__(self, reason: str, line: int = 1, flags: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.line, self.flags = line, flags

    def at(self, line: int) -> "Fault":
        return Fault(str(self), line, self.flags)


class Rejects:
    """Collects a piece's bad records, or raises at the first."""

    def __init__(self, file: InputFile, settings: Settings) -> None:
        self._file, self._skip = file, settings.on_error == "skip"
        self._found: list[tuple[int, str]] = []

    def add(self, line: int, reason: str | Fault) -> None:
        if not self._skip:
            flags = reason.flags if isinstance(reason, Fault) else ()
            raise refusal(self._file, line, Unreadable(str(reason), flags=flags))
        self.note(line, str(reason))

    def note(self, line: int, reason: str) -> None:
        """List what was left out though nothing is wrong with it."""
        self._found.append((int(line), printable(reason)))

    def listed(self) -> list[tuple[int, str]]:
        return sorted(self._found)


def refusal(file: InputFile, line: int, problem: Unreadable) -> InputError:
    skip_hint = f"(--on-error skip would leave out {'the rest of the file' if problem.ends_file else 'this record'}.)"
    message = printable(f"{file.name}, {FORMATS[file.format].unit} {line}: {problem.reason} {skip_hint}")
    if problem.flags and file.name != "<python>":
        source = "-" if file.name.startswith("<stdin>") else file.path
        message += _TRY + printable(shlex.join(["run", source, *problem.flags]))
    return InputError(message)


def as_typed(message: str, arguments: Sequence[str]) -> str:
    """Rewrite an error's suggested command as the command that the user typed, with the suggested flags put in.

    The `arguments` are shown, so they must hold no secret.
    """
    start, found, command = message.partition(_TRY)
    if not found:
        return message
    flags, kept = shlex.split(command.partition("\n")[0])[2:], []
    words = iter(arguments)
    for word in words:
        if word in flags[::2]:
            next(words, None)
        elif word.partition("=")[0] not in flags[::2]:
            kept.append(word)
    return start + _TRY + printable(shlex.join([*kept[:1], *flags, *kept[1:]] if "--" in kept else kept + flags))


def quoted(value: object) -> str:
    text = value if isinstance(value, str) else reprlib.repr(value)
    return repr(text[:60] + "…" * (len(text) > 60))


def listing(values: Iterable[object], most: int = 30) -> str:
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more if values else "none"


def size_text(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 10**7 else f"{size:,} bytes"


def too_large(limit: int, remedy: str = "Split it", what: str = "this document") -> str:
    size = size_text(limit)
    return f"{what} is over the limit of {size}. {remedy}. A run's limit is an eighth of --memory, up to 256 MB."


def undecodable(encoding: str, where: str) -> str:
    return f"{where} is not valid {encoding}. Name the file's encoding with --encoding, such as cp1252 or utf-16."


def damaged(kind: str, problem: object) -> Fault:
    cause = str(problem).partition("\n")[0].rstrip(". ")[:200] or type(problem).__name__
    return Fault(f"the file is truncated, damaged or not {kind} ({cause}). Fetch it again, or check --format.")
