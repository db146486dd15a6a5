"""`termchurn top`, `phrases`, `entropy` and `repeats`."""

from typing import TYPE_CHECKING, Any, get_args

import click

from termchurn.cli.listing import prints_rows, reads_store, show
from termchurn.queries.choices import Measure

if TYPE_CHECKING:
    from termchurn.queries.snapshot import Snapshot

PASSAGE_CHARACTERS = 70

_length = click.option("--length", metavar="N", type=int, help="Only those of N tokens.")
_contains = click.option("--contains", metavar="WORDS", help="Only those that hold these words, side by side.")


@click.command()
@_length
@click.option("--by", type=click.Choice(get_args(Measure)), default="tfidf", show_default=True)
@_contains
@click.option("--stop", is_flag=True, help="Also n-grams that are all stop words.")
@click.option("--whole", is_flag=True, help="Only single words and whole phrases.")
@prints_rows(20)
@reads_store
def top(snapshot: "Snapshot", output: str, **flags: Any) -> None:
    """Rank the n-grams.

    \b
    termchurn top --length 3 --by df
    """
    from termchurn.queries import rankings

    show(rankings.top(snapshot, **flags), output)


@click.command()
@_length
@_contains
@prints_rows(20)
@reads_store
def phrases(snapshot: "Snapshot", output: str, **flags: Any) -> None:
    """Rank the whole phrases, without fragments.

    \b
    termchurn phrases --contains bank
    """
    from termchurn.queries import rankings

    show(rankings.phrases(snapshot, **flags), output)


@click.command()
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--specific", is_flag=True, help="List the words of lowest entropy.")
@click.option("--generic", is_flag=True, help="List the words of highest entropy.")
@click.option("--min-tf", metavar="K", type=int, help="Fewest occurrences.  [default: 50; less in a small corpus]")
@prints_rows(None, "Rows (20 of a ranking, by default)")
@reads_store
def entropy(snapshot: "Snapshot", output: str, **flags: Any) -> None:
    """Show how varied the neighbours of words are, in bits.

    \b
    termchurn entropy the tariff
    termchurn entropy --specific --min-tf 100
    """
    from termchurn.queries import words

    show(words.entropy(snapshot, **flags), output)


@click.command()
@prints_rows(20)
@reads_store
def repeats(snapshot: "Snapshot", output: str, limit: int) -> None:
    """Rank the repeated passages, such as boilerplate.

    The store must be built with --repeats. The table shows how each passage starts; csv and jsonl have all of it.
    """
    from termchurn.queries import rankings

    rows = rankings.repeats(snapshot, limit)
    if output == "table":
        start = f"left(text, {PASSAGE_CHARACTERS}) || if(length(text) > {PASSAGE_CHARACTERS}, '…', '') AS text"
        rows = rows.project(f"n, tf, df, id, {start}")
    show(rows, output)
