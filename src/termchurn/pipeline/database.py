"""From the ranks' counts to a finished database, for a run and for a slice alike."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from termchurn.compute.budget import MB
from termchurn.compute.encoded_corpus import EncodedCorpus
from termchurn.compute.job import Job, Report
from termchurn.compute.metrics import StageCost
from termchurn.compute.tasks import Choices
from termchurn.folder import HIDDEN_PATTERN, shown_condition, syncing
from termchurn.pipeline.resources import usable_cores
from termchurn.pipeline.run import Run
from termchurn.settings.languages import stoplists_of
from termchurn.stoplists import read_stoplists

if TYPE_CHECKING:
    from termchurn.sql.builder import Builder

# DuckDB's own limit leaves out some of its buffers, the Arrow batches on their way in, and Python.
SQL_RESERVE_BYTES = 150 * MB
SQL_SHARE = 0.7
SQL_BYTES_PER_THREAD = 150 * MB
# Given more, DuckDB would only fill it with blocks that it has already written.
MOST_SQL_BYTES_PER_THREAD = 1000 * MB


@dataclass(frozen=True)
class Counts:
    """The counts themselves are in the job's output folder."""

    job: Job
    corpus: EncodedCorpus
    choices: Choices
    costs: list[StageCost]

    @classmethod
    def of(cls, job: Job, corpus: EncodedCorpus, report: Report[Choices]) -> Self:
        assert report.result
        return cls(job, corpus, report.result, report.costs)


def new_builder(run: Run, job: Job, path: Path) -> "Builder":
    """It takes the place of what an earlier try has left, and is closed with the run at the latest."""
    from termchurn.sql.builder import Builder

    run.open_builders.close()
    for leftover in path.parent.glob(f"{path.name}*"):
        leftover.unlink()
    memory = int((job.memory - SQL_RESERVE_BYTES) * SQL_SHARE)
    threads = max(1, min(usable_cores(), job.workers, memory // SQL_BYTES_PER_THREAD))
    builder = Builder(path, run.sql_scratch, min(memory, threads * MOST_SQL_BYTES_PER_THREAD), threads)
    run.open_builders.callback(builder.close)
    return builder


def build(run: Run, builder: "Builder", counts: Counts) -> None:
    """The builder must have the listings."""
    from termchurn.compute.output import read_output

    run.progress("model", 0, 1)
    builder.set(documents=counts.corpus.documents, tokens=counts.corpus.tokens, **counts.choices._asdict())
    languages = counts.choices.languages
    stoplist_text = counts.job.stoplist_text if run.settings.stoplist else read_stoplists(stoplists_of(languages))
    builder.set(top=run.settings.top, stoplist_text=stoplist_text)
    with syncing(run.database):
        builder.build(_families(run), read_output(counts.job.output_folder))
        if run.settings.tags:
            from termchurn.pipeline.tags import add_tags

            add_tags(run, builder, counts.job.output_folder, languages)
    run.progress("model", 1, 1)


def check_counts(run: Run, builder: "Builder") -> None:
    builder.check(_families(run))


def record_run(run: Run, builder: "Builder", counts: Counts) -> None:
    """Add the tables that describe the run, and close the file. The builder must have the run's id and dates."""
    import pyarrow as pa

    chosen = {name: getattr(counts.choices, name) for name in ("sub", "parts", "min_count")}
    chosen |= {"workers": counts.job.workers, "memory": counts.job.memory, "token_rules": run.settings.token_rules}
    chosen |= {"ignore": [HIDDEN_PATTERN] * len(run.settings.ignore)}
    chosen |= {"where": run.settings.where and shown_condition(run.settings.where)}
    languages = counts.choices.languages
    chosen |= {"recognised_languages": languages, "stoplist": run.settings.stoplist or stoplists_of(languages)}
    builder.set(
        settings=json.dumps(run.settings.as_dict() | chosen | {"min_count_auto": run.settings.min_count == "auto"})
    )
    stages = pa.table({"stage": list(run.stage_seconds), "seconds": list(run.stage_seconds.values())})
    builder.build(["run"], {"stages": stages, "ranks": pa.Table.from_pylist([cost._asdict() for cost in counts.costs])})
    builder.finish()


def _families(run: Run) -> list[str]:
    """The folders of models and checks that the settings call for."""
    optional = {"phrases": run.settings.phrases, "groups": run.settings.group_by, "repeats": run.settings.repeats}
    return ["ngrams", "core", *(family for family, is_wanted in optional.items() if is_wanted)]
