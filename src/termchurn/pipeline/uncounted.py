"""A corpus that is encoded but not yet counted, which `run --where` asks what it says."""

import json
from pathlib import Path

import duckdb
import pyarrow as pa

from termchurn.compute.encoded_corpus import EncodedCorpus
from termchurn.corpus.shards.shard import Shard
from termchurn.folder import FORMAT_VERSION
from termchurn.native import I64
from termchurn.pipeline.run import Run
from termchurn.sql.expressions import Content, Evaluator, empty_slice
from termchurn.stoplists.fitting import COMMONEST_WORDS, recognised

_WORDS = pa.schema({"word": pa.large_string(), "tf": pa.uint32()})
_WORDS_TABLE = """
CREATE TABLE uncounted.words AS SELECT word, sum(tf)::BIGINT AS tf FROM shard_words WHERE tf > 0 GROUP BY word
"""
_TABLES = """
CREATE TABLE uncounted.shards AS FROM shards;
CREATE TABLE uncounted.document_rows AS SELECT doc_id FROM document_rows;
CREATE TABLE uncounted.run AS
SELECT
    $run_id AS run_id, $now AS started_at, $now AS finished_at, $documents AS documents, $tokens AS tokens,
    $format AS format_version, $settings AS settings
"""


def documents_meeting(condition: str, run: Run, listings: duckdb.DuckDBPyConnection, corpus: EncodedCorpus) -> I64:
    """Their sorted doc_ids. `listings` has the tables that list the corpus."""

    def content() -> Content:
        assert run.content_of
        return run.content_of(run.folder, _write_database(run, listings, corpus))

    if not len(doc_ids := Evaluator(listings, content, run.settings.date_format).matching(condition)):
        raise empty_slice([condition])
    return doc_ids


def _write_database(run: Run, listings: duckdb.DuckDBPyConnection, corpus: EncodedCorpus) -> Path:
    (path := run.work / "uncounted.duckdb").unlink(missing_ok=True)
    shards = (Shard.read(run.folder.shards / placed.name) for placed in corpus.shards)
    words = (pa.record_batch([shard.words.arrow, shard.tf], _WORDS) for shard in shards)
    listings.register("shard_words", pa.RecordBatchReader.from_batches(_WORDS, words).__arrow_c_stream__())
    listings.execute(f"ATTACH {duckdb.ConstantExpression(str(path))} AS uncounted")
    record = {"run_id": run.work.name, "now": run.started_at.replace(tzinfo=None), "format": FORMAT_VERSION}
    sizes = {"documents": corpus.documents, "tokens": corpus.tokens}
    listings.execute(_WORDS_TABLE)
    commonest = listings.execute("FROM uncounted.words ORDER BY tf DESC, word LIMIT ?", [COMMONEST_WORDS]).fetchall()
    languages = {"recognised_languages": recognised(dict(commonest), corpus.tokens, run.settings)}
    listings.execute(_TABLES, record | sizes | {"settings": json.dumps(run.settings.as_dict() | languages)})
    listings.execute("DETACH uncounted")
    return path
