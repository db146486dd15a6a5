"""Finds the server that Prefect is configured to use, without the second that importing Prefect takes."""

import os
import tomllib
from pathlib import Path
from typing import Any


def configured_server() -> str | None:
    """The API's URL, from the environment, `.env`, `prefect.toml`, `pyproject.toml` or the active profile."""
    url = _setting("api", "url")
    return (_profile().get("PREFECT_API_URL") if url is None else url) or None


def prefect_home() -> Path:
    return Path(_setting("home") or _profile().get("PREFECT_HOME") or "~/.prefect").expanduser()


def _setting(*keys: str) -> str | None:
    """The first value outside the profiles, in Prefect's order."""
    variable = "_".join(("prefect", *keys))
    for variables in (os.environ, _dotenv()):
        for name, value in variables.items():
            if name.lower() == variable:
                return value
    for value in (_toml("prefect.toml", *keys), _toml("pyproject.toml", "tool", "prefect", *keys)):
        if value is not None:
            return str(value)
    return None


def _profile() -> dict[str, Any]:
    path = _setting("profiles_path") or f"{os.environ.get('PREFECT_HOME') or '~/.prefect'}/profiles.toml"
    active = os.environ.get("PREFECT_PROFILE") or _toml(path, "active")
    profile = _toml(path, "profiles", str(active))
    return profile if isinstance(profile, dict) else {}


def _dotenv() -> dict[str, str | None]:
    try:
        if not Path(".env").is_file() or "prefect_" not in Path(".env").read_text(encoding="utf-8").lower():
            return {}
    except (OSError, ValueError):
        return {}
    from dotenv import dotenv_values

    return dotenv_values(".env")


def _toml(path: str, *keys: str) -> Any:
    """None also for a broken file, which may have nothing to do with Prefect, and must not stop a run without it."""
    try:
        value: Any = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8"))
        for key in keys:
            value = value[key]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return value
