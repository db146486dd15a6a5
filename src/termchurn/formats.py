"""The formats that `--format` names. Finding files needs only this table, and so loads no reader's libraries."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Format:
    """How a format's files are recognised and read. `unit` is what errors count in, such as lines or rows."""

    # The module of `termchurn.readers` that has its `cut` and `parse`.
    reader: str
    extensions: tuple[str, ...] = ()
    # A regular expression for the first bytes. It is used when the file's name does not tell the format.
    start: bytes = b""
    # A regular expression for file names that other formats use too. Such a file must also match `start`.
    names: str = ""
    is_binary: bool = False
    # `--docs` divides prose, and `--text-field` picks from records.
    holds: Literal["records", "prose", "files"] = "records"
    unit: str = "line"

    def starts(self, data: bytes) -> bool:
        if not self.is_binary:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return bool(self.start and re.match(self.start, data))


FORMATS = {
    "_strings": Format("json.json", unit="item"),
    "arrow": Format(
        "tables.arrow",
        extensions=("arrow", "arrows", "feather", "ipc"),
        start=rb"ARROW1\0\0|\xff{4}(?s:...)\0",
        is_binary=True,
        unit="row",
    ),
    "conllu": Format("prose.conllu", extensions=("conllu",), start=rb"(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n"),
    "csv": Format("tables.csv", extensions=("csv",)),
    "docx": Format("prose.docx", extensions=("docx", "docm", "dotx"), holds="prose"),
    "eml": Format(
        "mail.mbox",
        extensions=("eml",),
        start=rb"(?i)(?:Return-Path|Delivered-To|Received|Message-ID|MIME-Version): .*\n\s*\S",
    ),
    "gigaword": Format("markup.gigaword", names=r"[a-z]{3}(?:_[a-z]{3}_)?\d{6}|.*\.sgml?", start=rb"\s*<DOC[\s>]"),
    "html": Format(
        "markup.html", extensions=("html", "htm", "xhtml"), start=rb"(?i)\s*<(?:!doctype html|html)[\s>]", holds="prose"
    ),
    "json": Format(
        "json.json",
        extensions=("json",),
        start=rb'\s*(?:(?:(?:var|let|const) +)?[\w$.]+ *=\s*)?(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    ),
    "jsonl": Format("json.json", extensions=("jsonl", "ndjson")),
    "mbox": Format("mail.mbox", extensions=("mbox", "mbx"), start=rb"From (?=.*\d:\d\d)(?=.*\d{4})\S.*\n[\w-]+:"),
    "ods": Format("tables.workbooks", extensions=("ods",), unit="row"),
    "parquet": Format("tables.parquet", extensions=("parquet", "pq"), start=rb"PAR1\x15", is_binary=True, unit="row"),
    "pdf": Format("prose.pdf", extensions=("pdf",), start=rb"%PDF-\d", is_binary=True, holds="prose"),
    "sbv": Format("prose.subtitles", extensions=("sbv",), start=rb"\s*\d+:\d\d:\d\d\.\d{3},\d+:\d\d:", holds="prose"),
    "srt": Format("prose.subtitles", extensions=("srt",), start=rb"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ --> ", holds="prose"),
    "tar": Format(
        "archives.members",
        extensions=("tar", "tgz", "tbz2", "txz"),
        start=rb"(?s:.{257})ustar(?:  )?\0",
        is_binary=True,
        holds="files",
    ),
    "text": Format("prose.text", extensions=("txt", "text", "md", "markdown", "rst", "log"), holds="prose"),
    "tsv": Format("tables.csv", extensions=("tsv", "tab")),
    "vtt": Format("prose.subtitles", extensions=("vtt",), start=rb"WEBVTT\s", holds="prose"),
    "warc": Format("markup.warc", extensions=("warc", "wet"), start=rb"WARC/\d\.\d+\n", unit="record"),
    "xls": Format("tables.workbooks", extensions=("xls",), unit="row"),
    "xlsx": Format("tables.workbooks", extensions=("xlsx", "xlsm"), unit="row"),
    "xml": Format(
        "markup.xml",
        extensions=("xml", "nxml", "tei", "rss", "atom", "sgml", "sgm"),
        start=rb"\s*<(?:\?xml\s|!DOCTYPE (?!(?i:html))|(?:doc|TEI|rss|feed|mediawiki)[\s>])",
    ),
    "zip": Format("archives.members", extensions=("zip",), start=rb"PK\x03\x04", is_binary=True, holds="files"),
}

_PROSE = {name for name, format in FORMATS.items() if format.holds == "prose"}
_WORKBOOKS = {"ods", "xls", "xlsx"}
_NOT_TEXT = {"_strings", "arrow", "docx", "parquet", "pdf", "tar", "warc", "zip", *_WORKBOOKS}
# How a text file is read under --record-pattern.
MATCHED_TEXT = "text with --record-pattern"
_WITH_FIELDS = FORMATS.keys() - _PROSE - {"_strings", "gigaword", "tar", "zip"} | {MATCHED_TEXT}
# The formats that take each flag. A flag that none of the inputs takes is an error.
FORMAT_FLAGS = {
    "docs": _PROSE | {"conllu"},
    "text_field": _WITH_FIELDS,
    "id_field": _WITH_FIELDS,
    "records": {"json", "jsonl", "xml", *_WORKBOOKS},
    "record_pattern": {MATCHED_TEXT},
    "columns": {"csv", "tsv", *_WORKBOOKS},
    "quoting": {"csv", "tsv"},
    "ignore_element": {"xml"},
    "encoding": FORMATS.keys() - _NOT_TEXT | {MATCHED_TEXT},
}

# The first bytes of formats that are not read.
UNREAD = {
    "RTF or PostScript": rb"\{\\rtf\d|%!PS",
    "in an Office format from before 2007": rb"\xd0\xcf\x11\xe0",
    "SubStation Alpha subtitles": rb"\[Script Info\]",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}|(<\?xml[^>]*>\s*)?<svg\s",
    "sound or video": rb"ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|RIFF....(WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3",
    "a 7z, RAR or LZ4 archive": rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18",
    "a database, Avro or ORC": rb"SQLite format 3\0|.{8}DUCK\x40\0|Obj\x01|ORC[\0\n\x11]",
}
