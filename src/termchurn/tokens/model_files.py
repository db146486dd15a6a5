"""Fetches a model's tokenizer.json once, and keeps it in the store, named after its content."""

import os
import re
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from termchurn.cache import key, read_intact, write_checked
from termchurn.errors import InputError, UsageError
from termchurn.settings import Settings
from termchurn.settings.tokens import MODEL_PREFIX

FOLDER = "tokenizers"

_PINNED = re.compile(r".*@([0-9a-f]{32})", re.DOTALL)


def library() -> ModuleType:
    try:
        import tokenizers
    except ImportError:
        raise UsageError("A model's tokens need the `tokenizers` library: pip install tokenizers.") from None
    return tokenizers


def kept_path(settings: Settings) -> Path | None:
    """Where the store keeps the tokenizer, if the settings name one by its content."""
    found = _PINNED.fullmatch(settings.model or "")
    return Path(settings.store, FOLDER, found[1]) if found else None


def pinned(settings: Settings) -> Settings:
    """The settings with `hf:NAME@DIGEST` for `hf:NAME`, so that workers and questions need no file or hub."""
    if settings.model is None or kept_path(settings):
        return settings
    definition = read_definition(settings.model)
    name = Path(settings.model).name if is_local(settings.model) else settings.model
    settings = replace(settings, tokenizer=f"{MODEL_PREFIX}{name}@{key(definition)}")
    path = Path(settings.store, FOLDER, key(definition))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_checked(path, definition.encode())
    return settings


def read_kept(path: Path) -> str:
    if (definition := read_intact(path)) is None:
        raise UsageError(
            f"The store's copy of the tokenizer, {path}, is missing or damaged. "
            "Run termchurn again with --tokenizer hf:FILE_OR_MODEL, which restores it."
        )
    return definition.decode()


def is_local(name: str) -> bool:
    """A mistyped path must not be sent to the hub."""
    return name.endswith(".json") or name.startswith((".", "/", "~")) or Path(name).exists()


def read_definition(name: str) -> str:
    """The JSON of a file, of a model's folder, or of a model on the Hugging Face Hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    loader, path = library().Tokenizer, Path(name).expanduser()
    try:
        if is_local(name):
            tokenizer = loader.from_str((path / "tokenizer.json" if path.is_dir() else path).read_text("utf-8-sig"))
        else:
            tokenizer = loader.from_pretrained(name)
        tokenizer.compile()
    # The hub's client raises its own errors, and those of its HTTP library.
    except Exception as problem:
        cause = str(problem).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the tokenizer {name}: {cause}. After --tokenizer hf:, name a tokenizer.json, "
            "a folder that holds one, or a model on the Hugging Face Hub."
        ) from None
    return str(tokenizer.to_str())
