"""Tells a data set's own files, such as its README, from its data. Paths are relative to what the user named."""

import re
from collections.abc import Mapping

from termchurn.formats import FORMATS

_DESCRIPTION = re.compile(
    r"(?:^|/)(?:(?:readme|licen[cs]e|copying|citation|changelog)(?:\.md|\.txt)?"
    r"|(?:dataset_infos?|dataset_dict|state|dataset-metadata|datapackage|croissant)\.json)$",
    re.IGNORECASE,
)
_UNDERSCORED = re.compile(r"(?:^|/)_")
_HIDDEN = re.compile(r"(?:^|/)(?:\.(?!\./)|~\$|__MACOSX/)")


def is_hidden(path: str) -> bool:
    """Also the files that Office and the Finder leave beside the real ones."""
    return _HIDDEN.search(path) is not None


def could_be_scaffolding(path: str) -> bool:
    return bool(_DESCRIPTION.search(path) or _UNDERSCORED.search(path))


def scaffolding(formats: Mapping[str, str]) -> set[str]:
    """Which of these paths, each with the format that its name gives, are no part of the data."""
    doubtful = set(filter(could_be_scaffolding, formats))
    data = {format for path, format in formats.items() if path not in doubtful and format}
    if not any(FORMATS[format].holds == "records" for format in data):
        return set()

    def is_left_out(path: str) -> bool:
        if _DESCRIPTION.search(path) or "/_temporary/" in f"/{path}":
            return True
        # Arrow and Spark pass over such names. Prose in a folder such as `_posts` is no part of their data set.
        is_prose = formats[path] and FORMATS[formats[path]].holds == "prose"
        return "parquet" in data and not is_prose

    return set(filter(is_left_out, doubtful))
