"""A file that is one e-mail."""

from collections.abc import Iterator

from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.contract import Record
from termchurn.readers.mail.messages import message_record, open_mail
from termchurn.readers.mail.mime import parse_message
from termchurn.readers.packing import cut_whole, pack, read_packed
from termchurn.settings import Settings


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    blocks, is_transcoded = open_mail(file, settings)
    return pack(((1, whole.data) for whole in cut_whole(blocks, limit)), piece_bytes, limit, context=is_transcoded)


def parse(file: InputFile, piece: Piece[bool], settings: Settings, rejects: Rejects) -> Documents:
    def record(data: bytes, line: int) -> Record:
        return message_record(parse_message(data), line, piece.context, settings, rejects)

    return read_packed(piece, settings, rejects, record)
