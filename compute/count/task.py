"""The task of a run: the dictionary, and then each pass that the settings call for."""

import numpy as np

from termchurn.compute.assignment import Assignment
from termchurn.compute.count.cutoff import Cutoff
from termchurn.compute.count.groups import count_words_by_group
from termchurn.compute.count.neighbours import PAIR, count_neighbours
from termchurn.compute.count.ngrams import count_ngrams, ngram_layout
from termchurn.compute.count.repeats import count_repeats
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.stoplist import mark_stop_words
from termchurn.compute.count.text_output import TextOutput
from termchurn.compute.count.words import write_words
from termchurn.compute.exchange.partition import SUB_FOR_SUFFIXES, Partition, choose_parts, choose_sub
from termchurn.compute.output import Output, schemas
from termchurn.compute.tasks import Choices


def count(assignment: Assignment) -> Choices:
    job, team = assignment.job, assignment.team
    # No count can be above this one.
    is_narrow = 2 * job.settings.window * assignment.corpus.tokens <= job.bounds.narrow_count
    tables = schemas(is_narrow, bool(job.settings.group_by))
    with Output(job.output_folder, team.rank, tables, job.bounds.output_file_bytes) as output:
        with team.metrics.stage("dictionary"):
            worker = WorkerState.set_up(assignment, output)
        return _run_passes(worker)


def _run_passes(worker: WorkerState) -> Choices:
    settings, team, dictionary = worker.job.settings, worker.team, worker.dictionary
    sortable = worker.workspace.sortable_rows(ngram_layout(settings, with_bigrams=True).width)
    parts = settings.parts or choose_parts(worker.corpus.tokens, team.size, sortable)
    # Entropy is cheapest after the n-grams, from their bigrams, but an automatic stoplist needs it first.
    entropy_first = "auto" in settings.stoplist
    sub, suffix_sub = _choose_subs(worker, sortable, from_bigrams=settings.window == 1 and not entropy_first)
    for_pairs = Partition.balanced(dictionary.tf, sub, parts, team.size)

    sums = np.zeros((len(dictionary), 2)) if entropy_first else None
    if entropy_first:
        with team.metrics.stage("entropy"):
            count_neighbours(worker, for_pairs, None, sums)
    languages = mark_stop_words(worker, sums)
    del sums

    cutoff, output = Cutoff(settings, worker.corpus.documents), TextOutput(worker)
    cutoff.observe(1, dictionary.tf, dictionary.df, worker.is_stop.view(bool))
    with worker.spool(PAIR.width) as bigrams:
        if settings.ngrams[1] > 1 or not entropy_first:
            count_ngrams(worker, suffix_sub, parts, cutoff, None if entropy_first else bigrams, output)
        if not entropy_first:
            with team.metrics.stage("entropy"):
                count_neighbours(worker, for_pairs, bigrams)
    # Every worker has seen all the words, which must count once.
    own = {n: scores for n, scores in cutoff.best.items() if n > 1}
    cutoff.adopt(cutoff.best | team.combine(own, cutoff.merge))
    write_words(worker, cutoff.value, output)

    if settings.group_by and settings.ngrams[0] == 1:
        with team.metrics.stage("groups"):
            count_words_by_group(worker, parts, cutoff.value)
    if settings.repeats:
        with team.metrics.stage("repeats"):
            count_repeats(worker, settings.repeats, output)
    output.flush()
    return Choices(sub, parts, cutoff.value, cutoff.for_ranking, languages)


def _choose_subs(worker: WorkerState, sortable: int, from_bigrams: bool) -> tuple[int, int]:
    """For pairs, and for suffixes."""
    if given := worker.job.settings.sub:
        return given, given
    most_suffixes = int(worker.dictionary.tf.max())
    # Each bigram comes once, and even the commonest word stands beside only some of the others.
    most_pairs = min(most_suffixes, len(worker.dictionary) // 2) if from_bigrams else most_suffixes
    sizes = worker.corpus.tokens, worker.team.size, sortable
    return choose_sub(most_pairs, *sizes), max(choose_sub(most_suffixes, *sizes), SUB_FOR_SUFFIXES)
