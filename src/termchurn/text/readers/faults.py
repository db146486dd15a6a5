"""How readers report bad input: as an error, or with `--on-error skip` as a reject."""

import reprlib
from collections.abc import Iterable

from termchurn.errors import InputError
from termchurn.escaping import printable
from termchurn.settings import Settings
from termchurn.text.readers.formats import declarations
from termchurn.text.readers.model import InputFile


class Fault(Exception):
    """The cause of a failure to read, and its remedy. Whoever catches it knows the file."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


class Rejects:
    """Collects a piece's bad records, or raises at the first."""

    def __init__(self, file: InputFile, settings: Settings) -> None:
        self._file, self._skip = file, settings.on_error == "skip"
        self._found: list[tuple[int, str]] = []

    def add(self, line: int, reason: object) -> None:
        if not self._skip:
            raise refusal(self._file, line, str(reason))
        self._found.append((int(line), printable(str(reason))))

    def listed(self) -> list[tuple[int, str]]:
        return sorted(self._found)


def refusal(file: InputFile, line: int, reason: str, ends_file: bool = False) -> InputError:
    unit = declarations()[file.format].unit
    way_on = f"(--on-error skip would leave out {'the rest of the file' if ends_file else 'this record'}.)"
    return InputError(printable(f"{file.name}, {unit} {line}: {reason} {way_on}"))


def quoted(value: object) -> str:
    text = value if isinstance(value, str) else reprlib.repr(value)
    return repr(text[:60] + "…" * (len(text) > 60))


def listing(values: Iterable[object], most: int = 30) -> str:
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more if values else "none"


def too_large(limit: int, remedy: str = "Split it", what: str = "this document") -> str:
    size = f"{limit / 1e6:.0f} MB" if limit >= 10**7 else f"{limit:,} bytes"
    return f"{what} is over the limit of {size}. {remedy}. A run's limit is an eighth of --memory, up to 256 MB."


def undecodable(encoding: str, where: str) -> str:
    return f"{where} is not valid {encoding}. Name the file's encoding with --encoding, such as cp1252 or utf-16."
