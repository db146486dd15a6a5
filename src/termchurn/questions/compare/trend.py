"""Patterns over time, or over the values of any field."""

from typing import Annotated

import pyarrow as pa

from termchurn.errors import UsageError
from termchurn.questions.arguments import each_text
from termchurn.questions.compare.buckets import Buckets, DateFormat
from termchurn.questions.declaration import question
from termchurn.questions.parameters import AcrossBreaks, Argument, IsLiteral, Limit, Offset, Option, Texts
from termchurn.snapshot.hits import no_hit_notes
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable

MOST_ROWS = 5_000_000


@question(
    {"pattern": str, "bucket": str, "documents": int, "tokens": int, "tf": int, "df": int, "per_million": float | None},
    [{"patterns": ["tariff*", "civil rights"], "by": "party"}, {"patterns": ["refund"], "by": "created:week"}],
)
def trend(
    snapshot: Snapshot,
    patterns: Annotated[Texts, Argument("Patterns, as `search` reads them.", "PATTERN", route_name="q")],
    by: Annotated[
        Texts,
        Option(
            "What divides the documents: a field, FIELD:year|month|week|day of a date, or an expression. Up to two.",
            "EXPR[:unit]",
        ),
    ],
    limit: Limit = 0,
    offset: Offset = 0,
    literal: IsLiteral = False,
    across_breaks: AcrossBreaks = False,
    date_format: DateFormat = None,
) -> Rows:
    """Count patterns in each period, or value, of a field.

    Empty periods are listed. A document whose field is a list counts under each item.
    A second --by adds the column bucket_2.
    """
    if not (asked := list(map(encodable, each_text(patterns)))):
        raise UsageError("Give a pattern to follow.")
    if not 1 <= len(divisions := list(each_text(by))) <= 2:
        raise UsageError("Give --by once or twice. `termchurn fields` lists what it can name.")
    buckets, *others = (Buckets.of(snapshot, division, date_format) for division in divisions)
    buckets, second_names = buckets.crossed(others[0], MOST_ROWS) if others else (buckets, None)
    tables: list[pa.Table] = []
    notes: list[str] = []
    if len(asked) * len(buckets.names) > MOST_ROWS:
        raise UsageError(f"That is over {MOST_ROWS:,} rows. Give fewer patterns, or a --by with fewer values.")
    for pattern in asked:
        query = one_pattern(snapshot, pattern, literal, across_breaks)
        counts = buckets.counts(snapshot, query)
        if second_names is not None:
            counts = counts.add_column(1, "bucket_2", pa.array(second_names, pa.string()))
        tables.append(counts.add_column(0, "pattern", pa.repeat(pattern, len(counts))))
        notes += query.notes if counts["tf"].to_numpy().any() else no_hit_notes(snapshot, query, [pattern])
    return snapshot.listing(pa.concat_tables(tables), notes).page(limit, offset)
