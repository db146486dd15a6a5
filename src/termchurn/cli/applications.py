"""`termchurn kwic`, `refine` and `tag`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from termchurn.cli.flags import GroupedHelp, settings_flags, takes_inputs
from termchurn.cli.listing import prints_rows, reads_store, show, write
from termchurn.escaping import printable
from termchurn.settings import TAG_SETTINGS

if TYPE_CHECKING:
    from termchurn.queries.snapshot import Snapshot


@click.command()
@click.argument("phrase", metavar="PHRASE", nargs=-1, required=True)
@click.option("--context", metavar="N", type=int, default=8, show_default=True, help="Tokens on each side.")
@prints_rows(20)
@reads_store
def kwic(snapshot: "Snapshot", phrase: tuple[str, ...], context: int, limit: int, output: str) -> None:
    """Show a phrase's occurrences in context. A | stands for a break.

    \b
    termchurn kwic "panama canal" --limit 0 --output csv
    """
    from termchurn.queries import concordance

    rows = concordance.kwic(snapshot, " ".join(phrase), limit, context=context)
    if output == "table":
        rows = rows.project('"left", match, "right", id, parse_filename(path) AS source')
    show(rows, output, flush_right=["left"])


@click.command()
@click.argument("query", metavar="QUERY", nargs=-1, required=True)
@prints_rows(0)
@reads_store
def refine(snapshot: "Snapshot", query: tuple[str, ...], limit: int, output: str) -> None:
    """Weigh the words of a search query, and drop the generic ones.

    \b
    termchurn refine "is any of the tariff from cuba"
    """
    from termchurn.queries import refining

    text = " ".join(query)
    show(refining.refine(snapshot, text, limit), output)
    if output == "table":
        write([f"\nRefined query: {printable(' '.join(refining.kept_words(snapshot, text)))}\n"])
        if (expansions := refining.expansions(snapshot, text).held()).records():
            write(["\nPhrases that extend it\n"])
            show(expansions, output)


@click.command(cls=GroupedHelp)
@takes_inputs
@prints_rows(10, "Tags of each document")
@settings_flags(*TAG_SETTINGS)
@reads_store
def tag(snapshot: "Snapshot", inputs: tuple[str, ...], output: str, **flags: Any) -> None:
    """Find the best keyphrases of each document, whether or not the store has seen it.

    An INPUT is read as `run` reads it. The tokeniser is the store's, and by default so are --markup and --ignore.

    \b
    termchurn tag new-tickets.csv --text-field body --limit 5
    """
    from termchurn.queries import tagging

    show(tagging.tag(snapshot, [Path(name) for name in inputs], **flags), output)
