"""Every rank but the first: encodes what the manager hands it, then counts with the others."""

import operator
from contextlib import nullcontext

import numpy as np

from termchurn.compute.budget import Budget, dictionary_bytes
from termchurn.compute.count.cutoff import Cutoff
from termchurn.compute.count.groups import count_words_by_group
from termchurn.compute.count.listings import write_documents, write_words
from termchurn.compute.count.neighbours import PAIR, count_neighbours
from termchurn.compute.count.ngrams import count_ngrams, ngram_layout
from termchurn.compute.count.repeats import count_repeats
from termchurn.compute.count.state import Assignment, WorkerState, Workspace
from termchurn.compute.count.stoplist import mark_stop_words
from termchurn.compute.encode.corpus import Corpus
from termchurn.compute.encode.dictionary import Dictionary, estimate_size
from termchurn.compute.encode.encoder import Encoder
from termchurn.compute.exchange.channel import Channel
from termchurn.compute.exchange.partition import SUB_FOR_SUFFIXES, Partition, balance, choose_parts, choose_sub
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.compute.manager import MANAGER, Stop
from termchurn.compute.output import Output, schemas
from termchurn.native.objects import compile_imported, uncompiled
from termchurn.text.tokenizer import segments


def work(job: Job, world: Channel, team: Team, budget: Budget) -> None:
    budget.require()
    with team.metrics.stage("compile") if uncompiled() else nullcontext():
        # The first call of a kernel compiles all that have been imported, and this imports the tokeniser's.
        segments("", job.settings)
        compile_imported()
    with team.metrics.stage("encode"):
        corpus = _encode_until_stopped(Encoder(job, team.rank), world)
    if corpus is None:
        return

    assignment = Assignment(job, team, corpus, balance([shard.positions for shard in corpus.shards], team.size))
    # No count can be above this one.
    is_narrow = 2 * job.settings.window * corpus.tokens <= job.bounds.narrow_count
    with Output(job.output_folder, team.rank, schemas(is_narrow, bool(job.settings.group_by))) as output:
        with team.metrics.stage("dictionary"):
            worker = _set_up(assignment, budget, output)
            write_documents(worker)
        chosen = _count(worker)
    costs = team.reduce(team.metrics.rows, operator.add)
    if team.is_root:
        world.send((chosen, costs), MANAGER)


def _encode_until_stopped(encoder: Encoder, world: Channel) -> Corpus | None:
    result = None
    while True:
        world.send(result, MANAGER)
        order = world.receive(MANAGER)
        if isinstance(order, Stop):
            return order.corpus
        result = getattr(encoder, order.method)(order.argument)
        del order


def _set_up(assignment: Assignment, budget: Budget, output: Output) -> WorkerState:
    team, shards = assignment.team, assignment.corpus.shards
    # The shards' vocabularies, taken as if they had no word in common, are a bound that costs nothing.
    at_most = dictionary_bytes(sum(shard.words for shard in shards), sum(shard.letters for shard in shards))
    if team.any(budget.workers_that_fit(at_most) < budget.workers)[0]:
        budget.require(*estimate_size(team, (shard for _, shard in assignment.shards())))
    dictionary = Dictionary.build(team, (shard for _, shard in assignment.shards()))

    free = budget.workspace(dictionary_bytes(len(dictionary), int(dictionary.vocabulary.offsets[-1])))
    workspace = Workspace(team.combine(free, min), assignment.job.bounds)
    groups: set[str] = set()
    if assignment.job.settings.group_by:
        groups = {name for _, shard in assignment.shards() for name in shard.groups.unique().to_pylist()}
        groups = team.combine(groups, operator.or_)
    is_stop = np.zeros(len(dictionary), np.uint8)
    return WorkerState(
        assignment.job,
        team,
        assignment.corpus,
        assignment.shards_of_worker,
        dictionary,
        is_stop,
        sorted(groups),
        workspace,
        output,
    )


def _count(worker: WorkerState) -> dict[str, int]:
    """Run each pass that the settings call for, and return the values that were chosen for the job."""
    settings, team, dictionary = worker.job.settings, worker.team, worker.dictionary
    sortable = worker.workspace.sortable_rows(ngram_layout(settings, with_bigrams=True).width)
    parts = settings.parts or choose_parts(worker.corpus.tokens, team.size, sortable)
    sub = settings.sub or choose_sub(int(dictionary.tf.max()), worker.corpus.tokens, team.size, sortable)
    for_pairs = for_suffixes = Partition.balanced(dictionary.tf, sub, parts, team.size)
    if not settings.sub:
        for_suffixes = Partition.balanced(dictionary.tf, max(sub, SUB_FOR_SUFFIXES), parts, team.size)

    # Entropy is cheapest after the n-grams, from their bigrams, but an automatic stoplist needs it first.
    entropy_first = "auto" in settings.stoplist or settings.ngrams[1] == 1
    sums = np.zeros((len(dictionary), 2)) if "auto" in settings.stoplist else None
    if entropy_first:
        with team.metrics.stage("entropy"):
            count_neighbours(worker, for_pairs, None, sums)
    mark_stop_words(worker, sums)
    del sums

    cutoff = Cutoff(settings, worker.corpus.documents)
    cutoff.observe(1, dictionary.tf, dictionary.df, worker.is_stop.view(bool))
    with worker.spool(PAIR.width) as bigrams:
        if settings.ngrams[1] > 1:
            count_ngrams(worker, for_suffixes, cutoff, None if entropy_first else bigrams)
        if not entropy_first:
            with team.metrics.stage("entropy"):
                count_neighbours(worker, for_pairs, bigrams)
    # Every worker has seen all the words, which must count once.
    own = {n: scores for n, scores in cutoff.best.items() if n > 1}
    cutoff.adopt(cutoff.best | team.combine(own, cutoff.merge))
    write_words(worker, cutoff.value)

    if settings.group_by and settings.ngrams[0] == 1:
        with team.metrics.stage("groups"):
            count_words_by_group(worker, parts, cutoff.value)
    if settings.repeats:
        with team.metrics.stage("repeats"):
            count_repeats(worker, for_suffixes, settings.repeats)
    return {"sub": sub, "parts": parts, "min_count": cutoff.value, "least_ranked_tf": cutoff.for_ranking}
