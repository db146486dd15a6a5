"""The false alarms of `spikes`, and whether it finds a planted phrase, on stories dealt at random into months.

python benchmarks/spikes.py stories.jsonl.gz --months 9 --deals 40
"""

import argparse
import gzip
import json
import random
import tempfile

import polars as pl

import termchurn

PLANTED = "payment gateway timeout"
PLANTED_SHARE = 0.02


def dealt(chance: random.Random, stories: int, months: int, in_last: int) -> list[str]:
    """A month for each story. The first `in_last` stories are in the last month, which is no larger for that."""
    numbers = sorted((story % months for story in range(stories)), reverse=True)
    numbers[in_last:] = chance.sample(numbers[in_last:], stories - in_last)
    return [f"{2000 + number // 12}-{1 + number % 12:02}-01" for number in numbers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="Gzipped JSONL with a field `text`.")
    parser.add_argument("--months", type=int, default=9)
    parser.add_argument("--deals", type=int, default=40, help="Quiet deals. A tenth as many have the planted phrase.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    chance = random.Random(options.seed)
    with gzip.open(options.corpus, "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    chance.shuffle(texts)
    planted = round(PLANTED_SHARE * len(texts) / options.months)
    for number in range(planted):
        words = texts[number].split(" ")
        words.insert(chance.randrange(len(words)), PLANTED)
        texts[number] = " ".join(words)
    quiet = {f"quiet{deal}": dealt(chance, len(texts), options.months, 0) for deal in range(options.deals)}
    loud = {f"loud{deal}": dealt(chance, len(texts), options.months, planted) for deal in range(options.deals // 10)}

    with tempfile.TemporaryDirectory() as folder:
        store = termchurn.run(pl.DataFrame({"text": texts} | quiet | loud), store=folder, phrases=False, workers=1)
        alarms = sum(len(store.spikes(f"{field}:month")) > 0 for field in quiet)
        firsts = sum(store.spikes(f"{field}:month")["ngram"].first() == PLANTED for field in loud)
    print(f"Quiet months with a row: {alarms} of {len(quiet)}")
    print(f"The phrase, planted in {planted} stories of a month, came first: {firsts} of {len(loud)}")


if __name__ == "__main__":
    main()
