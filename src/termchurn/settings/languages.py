"""The codes that `--language` takes, and the languages that have a stoplist."""

import re
from typing import Any

from termchurn.settings import parsing

ISO_639_1 = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo es et
eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk
kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny
oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""

WITH_STOPLIST = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi",
    "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean",
    "nl": "Dutch", "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian",
    "sk": "Slovak", "sv": "Swedish", "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese",
    "zh": "Chinese",
}  # fmt: skip

# These take the stoplist and the stemmer of a close relative.
RELATIVES = {"bs": "hr", "ms": "id", "nb": "no", "nn": "no"}


def language_codes(value: Any) -> tuple[str, ...]:
    """A region, as in `pt-BR`, is left off. A language that has a stoplist may be given by its name in English."""
    by_name = {name.lower(): code for code, name in WITH_STOPLIST.items()}
    codes = [by_name.get(name.lower()) or re.split("[-_]", name.lower())[0] for name in parsing.texts(value)]
    if not set(codes) <= set(ISO_639_1.split()):
        raise ValueError("give a two-letter code of ISO 639-1, such as de, ja or zh, and repeat the flag for another")
    return tuple(dict.fromkeys(codes))


def stoplists_of(codes: tuple[str, ...]) -> tuple[str, ...]:
    """What `--stoplist` is for these languages, unless it is given."""
    if not codes:
        return ("english",)
    listed = [RELATIVES.get(code, code) for code in codes]
    return tuple(dict.fromkeys(f"language:{code}" if code in WITH_STOPLIST else "auto" for code in listed))
