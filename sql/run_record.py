"""What a database says of the run that built it. This alone knows format 1, and presents it as a lean run."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import duckdb

from termchurn.errors import InputError
from termchurn.settings.recorded import Recorded

_FORMAT_1_SETTINGS = {"lean": True, "token_rules": 1}
_FORMAT_1_AUTOMATIC_STOP_WORDS = 160


@dataclass(frozen=True)
class RunRecord:
    """The row of the table `run`."""

    run_id: str
    started_at: datetime
    finished_at: datetime
    documents: int
    tokens: int
    format_version: int
    settings: Recorded

    @classmethod
    def read(cls, connection: duckdb.DuckDBPyConnection, store: str) -> Self:
        """`store` is where the store is today."""
        [(run_id, started_at, finished_at, documents, tokens, version, settings)] = connection.execute(
            "SELECT run_id, started_at, finished_at, documents, tokens, format_version, settings FROM run"
        ).fetchall()
        recorded = json.loads(settings) | (_FORMAT_1_SETTINGS if version == 1 else {}) | {"store": store}
        return cls(run_id, started_at, finished_at, documents, tokens, version, Recorded.from_json(recorded))

    @property
    def has_digests(self) -> bool:
        """Whether the digests in `source_files` can be computed again from the files."""
        return self.format_version > 1

    def stoplist_text(self, connection: duckdb.DuckDBPyConnection) -> str:
        """The lists that the run's stop words came from, without those that `auto` chose."""
        if self.format_version > 1:
            return str(connection.sql("SELECT stoplist_text FROM corpus").fetchall()[0][0])
        from termchurn.stoplists import read_stoplists

        # Format 1 kept only the words. One that `auto` chose stays if a list still has it.
        chosen = _FORMAT_1_AUTOMATIC_STOP_WORDS * ("auto" in self.settings.stoplist)
        by_auto = f"SELECT word FROM words WHERE total > 0 ORDER BY round(entropy, 9) DESC, word LIMIT {chosen}"
        texts = [word for [word] in connection.sql(f"SELECT word FROM stoplist EXCEPT ({by_auto})").fetchall()]
        for name in self.settings.stoplist if chosen else ():
            with suppress(InputError):
                texts.append(read_stoplists([name]))
        return "\n".join(texts)
