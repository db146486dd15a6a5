"""What a store's counts say about single words: how topical each is, and how it behaves in a sentence."""

from dataclasses import dataclass
from importlib import resources

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.keyphrases.constants import ENDING_LETTERS, ENDING_WORDS, PRIOR_OBSERVATIONS
from termchurn.native import F64, I64
from termchurn.settings import Settings
from termchurn.tokens import stems

# Without a tagger of parts of speech, these tell nouns from modifiers and verbs: a noun often ends a clause, say.
HABITS = ("after_break", "before_break", "after_stop", "before_stop")


@dataclass(frozen=True)
class Words:
    """Each array is over a shard's word ids. Words of one stem have the same number in `stems`.

    `absence` is the share of the store's documents that lack the word, and never 0.
    """

    texts: list[str]
    is_content: np.ndarray
    stems: I64
    absence: F64
    traits: dict[str, F64]


class Lexicon:
    """It learns the corpus's averages once. Threads may share it, each with a cursor of its own."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, settings: Settings) -> None:
        self.settings = settings
        self._statement = (resources.files("termchurn.sql") / "queries/retrieve/tag_words.sql").read_text(
            encoding="utf-8"
        )
        [(self._documents,)] = cursor.execute("SELECT documents FROM corpus").fetchall()
        commonest = cursor.execute("SELECT word FROM words ORDER BY tf DESC, word_id LIMIT ?", [ENDING_WORDS])
        words = [word for (word,) in commonest.fetchall()]
        counts = self._counts(cursor, words)
        is_content = counts["is_content"]
        endings, members = np.unique([word[-ENDING_LETTERS:] for word in words], return_inverse=True)
        self._ending_numbers = {ending: number for number, ending in enumerate(endings.tolist())}
        self._usual: dict[str, float] = {}
        self._by_ending: dict[str, F64] = {}
        for habit in HABITS:
            rates = counts[habit] / counts["tf"] * is_content
            self._usual[habit] = usual = (rates.sum() + 0.5) / (is_content.sum() + 1)
            # One more, for the endings that none of these words has.
            sums, sizes = (np.bincount(members, values, len(endings) + 1) for values in (rates, is_content))
            self._by_ending[habit] = _lift(sums, sizes, usual)

    def describe(self, cursor: duckdb.DuckDBPyConnection, words: list[str]) -> Words:
        counts = self._counts(cursor, words)
        # A word that the store lacks is like one that it has once.
        tf, df = np.maximum(counts["tf"], 1), np.maximum(counts["df"], 1)
        word_stems = stems(words, self.settings)
        traits = {
            "idf": 1 - np.log(df) / np.log(self._documents + 1),
            "burstiness": np.log((tf + 1) / (df + 1)),
            # 2·tf distinct neighbours would give the most entropy that the word could have.
            "entropy_deficit": np.where(counts["tf"] > 0, np.log2(2 * tf) - counts["entropy"], 0),
            "entropy_lean": counts["left_entropy"] - counts["right_entropy"],
            "letters": np.log1p([len(word) for word in words]),
            "is_own_stem": np.array([word == stem for word, stem in zip(words, word_stems, strict=True)], float),
            "has_hyphen": np.array(["-" in word for word in words], float),
            "has_digit_or_apostrophe": counts["has_digit_or_apostrophe"].astype(float),
        }
        endings = [self._ending_numbers.get(word[-ENDING_LETTERS:], -1) for word in words]
        for habit in HABITS:
            traits[habit] = _lift(counts[habit], counts["tf"], self._usual[habit])
            traits[f"ending_{habit}"] = self._by_ending[habit][endings]
        stem_numbers = pa.array(word_stems).dictionary_encode().indices.to_numpy().astype(np.int64)
        return Words(words, counts["is_content"], stem_numbers, 1 - df / (self._documents + 1), traits)

    def _counts(self, cursor: duckdb.DuckDBPyConnection, words: list[str]) -> dict[str, np.ndarray]:
        cursor.register("vocabulary", pa.table({"token": np.arange(len(words)), "word": pa.array(words, pa.string())}))
        found = cursor.sql(self._statement, params={"window": self.settings.window}).to_arrow_table()
        return {name: found[name].to_numpy() for name in found.column_names}


def _lift(events: np.ndarray, trials: np.ndarray, usual: float) -> F64:
    """The log of how many times its usual rate something has."""
    return np.log((events / usual + PRIOR_OBSERVATIONS) / (trials + PRIOR_OBSERVATIONS))
