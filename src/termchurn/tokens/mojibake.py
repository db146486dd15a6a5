"""Notices text that was decoded twice: UTF-8 that was read as Windows-1252 or Latin-1, and then saved as UTF-8."""

import re

from termchurn.tokens.texts import Texts

_SAMPLE_DOCUMENTS, _SAMPLE_BYTES = 200, 2000
# A character's first byte and its second, each as a character of its own. Importing ftfy takes a tenth of a second.
_SUSPECT = re.compile(rb"\xc3(?<![A-Z]\xc3)[\x82-\xb4][\xc2\xc5\xc6\xcb\xe2]")


def count_decoded_twice(texts: Texts) -> int:
    """About how many of the documents show it, by the starts of a sample."""
    step, count = len(texts) // _SAMPLE_DOCUMENTS + 1, 0
    for start, end in zip(texts.offsets[:-1:step].tolist(), texts.offsets[1::step].tolist(), strict=True):
        sample = texts.data[start : min(end, start + _SAMPLE_BYTES)].tobytes()
        if _SUSPECT.search(sample):
            from ftfy import fix_encoding

            count += fix_encoding(text := sample.decode(errors="ignore")) != text
    return min(count * step, len(texts))


def decoded_twice_warning(count: int) -> str:
    return (
        f"About {count:,} document(s) seem to have been decoded twice: they hold text like cafÃ© for café, which is "
        "UTF-8 that was read as Windows-1252 or Latin-1. Such words are counted in pieces. If you gave --encoding, "
        "leave it out. If not, export the text again as UTF-8, or repair it with a tool such as ftfy."
    )
