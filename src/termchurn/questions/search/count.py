"""How often patterns occur, and in which forms."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.forms import Forms
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.units import Unit
from termchurn.errors import InputError, UsageError
from termchurn.questions.arguments import each_text
from termchurn.questions.declaration import question
from termchurn.questions.parameters import (
    AcrossBreaks,
    Argument,
    FilePath,
    IsLiteral,
    Offset,
    Option,
    OptionalLimit,
    Texts,
)
from termchurn.snapshot.hits import corpus_of, no_hit_notes, require_unit
from termchurn.snapshot.patterns import compiled, one_pattern
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable


@question(
    {"pattern": str, "tf": int | None, "df": int | None, "per_million": float | None},
    [{"patterns": ["tariff*", "civil rights"]}, {"patterns": ["the * of the"], "forms": True}],
    tokens=["form"],
)
def count(
    snapshot: Snapshot,
    patterns: Annotated[Texts, Argument("Patterns, each in quotes.", "PATTERN", route_name="q")] = (),
    forms: Annotated[bool, Option("List the distinct matches of one pattern, as form, tf and df.")] = False,
    from_file: Annotated[
        FilePath | None, Option("A file with one literal phrase a line.", "FILE", flag="--from")
    ] = None,
    literal: IsLiteral = False,
    across_breaks: AcrossBreaks = False,
    limit: OptionalLimit = None,
    offset: Offset = 0,
    unit: Annotated[Unit, Option("With --forms, list words, lemmas or parts of speech.")] = "word",
) -> Rows:
    """Count any phrases or patterns, exactly.

    By default it gives a row for each, in the order asked, or the 20 commonest forms. A literal phrase that has no
    token cannot be counted, and gets NULL.
    """
    typed, listed = list(map(encodable, each_text(patterns))), [] if from_file is None else _lines(from_file)
    if forms:
        if len(typed) != 1 or from_file is not None:
            raise UsageError("--forms takes one pattern. Put it in quotes, as in 'the * of the'.")
        query = one_pattern(snapshot, typed[0], literal, across_breaks)
        return _forms(snapshot, query, typed[0], unit, 20 if limit is None else limit, offset)
    if unit != "word":
        raise UsageError(f"--unit is for --forms. To count by {unit}, write a pattern such as '[{unit}=\"…\"]'.")
    if not typed and from_file is None:
        raise UsageError("Give a pattern to count, or --from FILE.")

    asked = [(text, literal) for text in typed] + [(text, True) for text in listed]
    asked = asked[offset : offset + limit if limit else None]
    places = {entry: place for place, entry in enumerate(dict.fromkeys(asked))}
    query = compiled(snapshot, [text for text, _ in places], [is_literal for _, is_literal in places], across_breaks)
    tf, df = corpus_of(snapshot).count(query)
    rows = np.array([places[entry] for entry in asked], np.int64)
    counts = {"tf": tf[rows], "df": df[rows], "per_million": 1e6 * tf[rows] / snapshot.tokens}
    columns = {name: pa.array(values, mask=query.is_empty()[rows]) for name, values in counts.items()}
    table = pa.table({"pattern": pa.array([text for text, _ in asked], pa.string()), **columns})
    absent = [text for (text, _), hits in zip(places, tf.tolist(), strict=True) if not hits]
    notes = no_hit_notes(snapshot, query.only(tf == 0), absent) if absent else list(query.notes)
    return snapshot.listing(table, notes)


def _lines(path: FilePath) -> list[str]:
    try:
        return [phrase for line in Path(path).read_text(encoding="utf-8-sig").split("\n") if (phrase := line.strip())]
    except OSError as problem:
        raise InputError(f"Cannot read {path}: {problem.strerror}. Check --from.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8, with one phrase a line.") from None


def _forms(snapshot: Snapshot, query: Query, pattern: str, unit: Unit, limit: int, offset: int) -> Rows:
    require_unit(snapshot, unit)
    forms = Forms(corpus_of(snapshot).hits(query), unit, with_breaks=not query.across_breaks)
    notes = list(query.notes) if len(forms) else no_hit_notes(snapshot, query, [pattern])
    return snapshot.listing(forms.page(limit, offset), notes)
