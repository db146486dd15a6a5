"""Times the readers of markup, mail and Word on one core: ordinary files, and small ones that are shaped to be costly.

python benchmarks/formats.py
"""

import io
import random
import tempfile
import time
from pathlib import Path

import docx

from termchurn.inputs.gathering import gather
from termchurn.readers import cut, parse
from termchurn.settings import Settings

PIECE_BYTES, DOCUMENT_LIMIT = 1 << 22, 256_000_000
MESSAGE = """From ana@example.org Fri Mar  1 09:11:00 2024
Message-ID: <1@example.org>
From: Ana <ana@example.org>
To: bo@example.org, Cy <cy@example.org>
Subject: =?utf-8?q?Caf=C3=A9?= hours
Date: Fri, 1 Mar 2024 09:11:00 +0100
Content-Type: text/plain; charset=utf-8

{}

"""


def word_document(paragraphs: list[str]) -> bytes:
    document, saved = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


def samples() -> dict[str, str | bytes]:
    chance = random.Random(1)
    paragraphs = [" ".join(f"w{chance.randrange(9999)}" for _ in range(60)) for _ in range(2000)]
    return {
        "page.html": "".join(f'<div class="a"><p>{text} <a href="b">more</a></p></div>' for text in paragraphs * 5),
        "mail.mbox": "".join(map(MESSAGE.format, paragraphs)),
        "records.xml": "".join(f'<doc id="1"><by>Ana</by><text>{text}</text></doc>' for text in paragraphs * 5),
        "report.docx": word_document(paragraphs),
        "colours.html": "".join(f"<p><font color=#{number:06}>word" for number in range(3000)),
        "options.html": "<select>" + "<option>word" * 50_000,
        "subject.eml": "Subject:" + " =?utf-8?q?caf=C3=A9?=\n" * 10_000 + "\nword",
        "recipients.eml": "To:" + "".join(f" a{number}@example.org,\n" for number in range(20_000)) + "\nword",
    }


def read(path: Path) -> None:
    settings = Settings()
    for file in gather(path, settings, path.parent / "store" / "work"):
        for piece in cut(file, settings, PIECE_BYTES, DOCUMENT_LIMIT):
            parse(file, piece, settings, DOCUMENT_LIMIT)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in samples().items():
            path = Path(folder, name)
            size = path.write_bytes(content.encode() if isinstance(content, str) else content)
            # The first reading loads the libraries.
            read(path)
            started = time.process_time()
            read(path)
            print(f"{name:16}{size / 1e3:8,.0f} kB{time.process_time() - started:8.2f} s", flush=True)


if __name__ == "__main__":
    main()
