"""What `--annotate` costs beside spaCy's own `pipe`, and how quickly a lemma is found beside a word."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import TERMCHURN, measure, print_table

import termchurn

ADDRESSES = Path(__file__).parent.parent / "examples" / "sotu.jsonl.gz"

# The same components and the same stretches of text as termchurn's, so that only what termchurn adds is left.
SPACY_ALONE = """
import json, sys, spacy
from termchurn.tokens import spacy_model
texts = [json.loads(line)["text"].encode() for line in open(sys.argv[1])]
batches = list(spacy_model._batches(texts))
stretches = [text for batch in batches for _, _, text in batch]
pipeline = spacy.load(sys.argv[2], exclude=spacy_model.UNUSED_COMPONENTS)
for _ in pipeline.pipe(stretches, n_process=int(sys.argv[3]), batch_size=round(len(stretches) / len(batches))):
    pass
"""


def size_of(store: Path) -> int:
    return sum(path.stat().st_size for path in [store / "current.duckdb", *(store / "shards").iterdir()])


def look_ups(store: termchurn.Store) -> list[list[object]]:
    """Each lemma is set against the word whose tf is nearest to its own."""
    lemmas = store.count('[lemma="[a-z]+"]', forms=True, unit="lemma", limit=3000).select("form", "tf").rows()
    rows: list[list[object]] = []
    for lemma, tf in (lemmas[rank] for rank in (3, 30, 300, 2999) if rank < len(lemmas)):
        word = store.sql("SELECT word FROM words ORDER BY abs(tf - ?), word LIMIT 1", [tf]).item()
        for question, rest in (store.count, " * the"), (store.search, ""):
            times: dict[str, list[float]] = {word + rest: [], f'[lemma="{lemma}"]{rest}': []}
            for _ in range(21):
                for pattern, own in times.items():
                    started = time.perf_counter()
                    question(pattern)
                    own.append(1000 * (time.perf_counter() - started))
            by_word, by_lemma = map(statistics.median, times.values())
            rows.append([f"{question.__name__} {list(times)[1]}", tf, by_word, by_lemma, by_lemma / by_word])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", default=ADDRESSES, help="JSON Lines with a field `text`.")
    parser.add_argument("--model", default="en_core_web_sm")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--documents", type=int, default=10**9, help="Take only the first so many.")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder_name:
        folder = Path(folder_name)
        with termchurn.run(arguments.corpus, store=folder / "whole", ngrams=1, phrases=False) as whole:
            whole.sql("SELECT text FROM texts WHERE doc_id < ?", [arguments.documents]).write_ndjson(
                folder / "texts.jsonl"
            )
        run = [*TERMCHURN, "run", folder / "texts.jsonl", "--no-prefect"]
        run += ["--workers", arguments.workers, "--store"]
        annotate = ["--annotate", f"spacy:{arguments.model}"]
        measure([*run, folder / "plain"])
        annotated = measure([*run, folder / "annotated", *annotate], with_memory=True)
        alone = measure([sys.executable, "-c", SPACY_ALONE, folder / "texts.jsonl", arguments.model, arguments.workers])
        with (folder / "texts.jsonl").open("a") as file:
            print('{"text": "One more document."}', file=file)
        added = size_of(folder / "annotated") - size_of(folder / "plain")
        again = measure([*run, folder / "annotated", *annotate])

        store = termchurn.Store(folder / "annotated")
        tokens = store.info()["tokens"].item()
        print_table(
            ["Tokens", "spaCy, s", "run, s", "Ratio (to 1.2)", "Added bytes a token (to 6)", "Peak MB", "Next run, s"],
            [
                [
                    tokens,
                    alone.seconds,
                    annotated.seconds,
                    annotated.seconds / alone.seconds,
                    added / tokens,
                    annotated.peak_bytes // 10**6,
                    again.seconds,
                ]
            ],
        )
        print_table(["Question", "Lemma's tf", "By a word, ms", "By the lemma, ms", "Ratio (to 2)"], look_ups(store))


if __name__ == "__main__":
    main()
