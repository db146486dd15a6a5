"""`--annotate spacy:MODEL`: lemmas and parts of speech by a pipeline of spaCy (Honnibal, Montani and others)."""

import functools
import importlib.util
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from termchurn.errors import UsageError
from termchurn.tokens.annotated_text import AnnotatedText, Word
from termchurn.tokens.kernels.constants import BREAK

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's memory grows with the text that it is given at once.
CHARACTERS_AT_ONCE = 50_000
# No lemma or tag depends on these.
UNUSED_COMPONENTS = ["ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel", "spancat"]


def folder_of(model: str) -> Path:
    if importlib.util.find_spec("spacy") is None:
        raise UsageError("--annotate needs spaCy. Install it on every host: pip install 'termchurn[spacy]'")
    # As in spaCy, a package goes before a folder of its name.
    if model.isidentifier() and (package := importlib.util.find_spec(model)) and package.origin:
        folder = Path(package.origin).parent
    else:
        folder = Path(model).expanduser()
    if not (folder / "meta.json").is_file():
        raise UsageError(
            f"There is no spaCy model {model!r}. Give --annotate spacy: and a model's folder, or install the model on "
            f"every host: python -m spacy download {model if model.isidentifier() else 'en_core_web_sm'}"
        )
    return folder


@functools.lru_cache(maxsize=1)
def identity(model: str) -> tuple[str, str]:
    """spaCy's version and a hash of the model's files. It loads neither, and refuses if one is not installed."""
    from importlib.metadata import version

    folder, digest = folder_of(model), xxhash.xxh3_128()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return version("spacy"), digest.hexdigest()


@functools.cache
def _pipeline(model: str) -> "Language":
    import spacy

    folder = folder_of(model)
    try:
        if (folder / "config.cfg").is_file():
            return spacy.load(folder, exclude=UNUSED_COMPONENTS)
        if spacy.util.is_package(model):
            return spacy.load(model, exclude=UNUSED_COMPONENTS)
        return spacy.util.load_model_from_init_py(folder / "__init__.py", exclude=UNUSED_COMPONENTS)
    # A model's own code and configuration can raise anything.
    except Exception as problem:
        cause = str(problem).strip().partition("\n")[0]
        raise UsageError(f"spaCy cannot load the model {model!r}: {cause}") from None


def annotated(documents: Sequence[bytes], model: str) -> list[AnnotatedText]:
    """The model reads a break as a line end."""
    words: list[list[Word]] = [[] for _ in documents]
    for batch in _batches(documents):
        parsed = _pipeline(model).pipe([text for _, _, text in batch], batch_size=len(batch))
        for (number, start, _), tokens in zip(batch, parsed, strict=True):
            words[number] += [
                Word(start + token.idx, start + token.idx + len(token), token.lemma_, token.pos_) for token in tokens
            ]
    return list(map(AnnotatedText, documents, words))


def _batches(documents: Sequence[bytes]) -> Iterator[list[tuple[int, int, str]]]:
    """Stretches of text, each with the number of its document and its start there."""
    batch: list[tuple[int, int, str]] = []
    size = 0
    for number, document in enumerate(documents):
        text, start = document.replace(BREAK, b"\n").decode(), 0
        while start < len(text):
            end = _end_of_stretch(text, start)
            if batch and size + end - start > CHARACTERS_AT_ONCE:
                yield batch
                batch, size = [], 0
            batch.append((number, start, text[start:end]))
            size, start = size + end - start, end
    if batch:
        yield batch


def _end_of_stretch(text: str, start: int) -> int:
    """A long document is cut where the model loses least: after a paragraph, or else a sentence, a line or a word."""
    if (limit := start + CHARACTERS_AT_ONCE) >= len(text):
        return len(text)
    for separator in ("\n\n", ".\n", ". ", "。", "\n", " "):
        if (at := text.rfind(separator, start + CHARACTERS_AT_ONCE // 2, limit)) >= 0:
            return at + len(separator)
    return limit
