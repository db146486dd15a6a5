"""Office files are zip archives of XML, which their libraries load whole. So their size is checked first."""

import zipfile
from typing import BinaryIO

from termchurn.inputs.faults import Fault, damaged, too_large
from termchurn.inputs.files import InputFile
from termchurn.inputs.streams import allowance_of, spend
from termchurn.settings import Settings


def check_package(
    file: InputFile, stream: BinaryIO, settings: Settings, limit: int, xml_weight: int = 1
) -> zipfile.ZipFile:
    stream.seek(0)
    if stream.read(4) == b"\xd0\xcf\x11\xe0":
        raise Fault("the file has a password, or an Office format from before 2007. Save it again, with no password.")
    try:
        package = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as problem:
        raise damaged("an Office file", problem) from None
    parts = package.infolist()
    spend(allowance_of(file, settings), sum(part.file_size for part in parts))
    if sum(part.file_size * (xml_weight if part.filename.endswith(".xml") else 1) for part in parts) > limit:
        raise Fault(too_large(limit, "Split it, or save it as text or CSV", "once unpacked and parsed, the file"))
    return package
