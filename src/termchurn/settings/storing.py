"""The settings that say where results go, and what is kept."""

import os
from dataclasses import dataclass

from termchurn.settings import parsing
from termchurn.settings.declaring import setting


def default_store() -> str:
    """The store that a command uses without `--store`."""
    return os.environ.get("TERMCHURN_STORE") or "termchurn-store"


@dataclass(frozen=True)
class Storing:
    store: str = setting(default_store, "DIR", parsing.text, "By default, TERMCHURN_STORE, or termchurn-store.")
    lean: bool = setting(False, "", parsing.switch, "Keep no text, fields or index: only the counts and the tokens.")
    keep: int = setting(5, "N", parsing.whole(1), "How many runs the store keeps.")
