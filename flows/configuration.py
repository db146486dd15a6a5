"""Asks Prefect which server it is configured to use, but only if one may be: importing Prefect takes seconds."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from termchurn.compute.lifetime import loading
from termchurn.errors import UsageError

WITHOUT_PREFECT = "or do without Prefect: termchurn run --no-prefect."

# No server is configured unless one of these is in the environment or in a file that Prefect reads.
SIGNS = re.compile(rb"prefect_(api_url|profile|home)|tool\.prefect", re.IGNORECASE)


def configured_server() -> str | None:
    texts = [b" ".join(os.environb.keys() - {b"PREFECT_HOME"})]
    for path in (".env", "pyproject.toml", _usual_home() / "profiles.toml"):
        with suppress(OSError):
            texts.append(Path(path).read_bytes())
    may_be = Path("prefect.toml").exists() or any(map(SIGNS.search, texts))
    return (may_be and prefect_settings().api.url) or None


def _usual_home() -> Path:
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()


def make_home() -> None:
    """Prefect makes only the last folder of the path. It can do without one if its server is elsewhere."""
    with suppress(OSError):
        _usual_home().mkdir(mode=0o700, parents=True, exist_ok=True)


def prefect_settings() -> Any:
    make_home()
    try:
        with loading():
            from prefect.settings import get_current_settings
        return get_current_settings()
    except (ValueError, OSError) as problem:
        cause = " ".join(str(problem).split())
        raise UsageError(f"Prefect cannot load its settings ({cause}). Correct them, {WITHOUT_PREFECT}") from None
