"""Every rank but the first: encodes what the manager hands it, then counts with the others."""

import operator

import numpy as np

from termchurn.compute.budget import Budget, dictionary_bytes
from termchurn.compute.count.cutoff import Cutoff
from termchurn.compute.count.groups import count_words_by_group
from termchurn.compute.count.listings import write_documents, write_words
from termchurn.compute.count.neighbours import PAIR, count_neighbours
from termchurn.compute.count.ngrams import count_ngrams, ngram_layout
from termchurn.compute.count.repeats import count_repeats
from termchurn.compute.count.site import Share, Site, Workspace
from termchurn.compute.count.stoplist import mark_stop_words
from termchurn.compute.encode.corpus import Corpus
from termchurn.compute.encode.dictionary import Dictionary, estimate_size
from termchurn.compute.encode.encoder import Encoder
from termchurn.compute.exchange.channel import Channel
from termchurn.compute.exchange.partition import SUB_FOR_SUFFIXES, Partition, choose_parts, choose_sub, share_out
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.compute.manager import MANAGER, Stop
from termchurn.compute.output import Output, schemas
from termchurn.native.objects import ensure_compiled


def work(job: Job, world: Channel, team: Team, budget: Budget) -> None:
    budget.require()
    for package in ("termchurn.corpus.kernels", "termchurn.compute.kernels"):
        ensure_compiled(package)
    with team.meter.stage("encode"):
        corpus = _encode_until_stopped(Encoder(job, team.rank), world)
    if corpus is None:
        return

    share = Share(job, team, corpus, share_out([shard.positions for shard in corpus.shards], team.size))
    # No count can be above this one.
    is_narrow = 2 * job.settings.window * corpus.tokens <= job.bounds.narrow_count
    with Output(job.output_folder, team.rank, schemas(is_narrow, bool(job.settings.group_by))) as output:
        with team.meter.stage("dictionary"):
            site = _set_up(share, budget, output)
            write_documents(site)
        chosen = _count(site)
    costs = team.reduce(team.meter.rows, operator.add)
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


def _set_up(share: Share, budget: Budget, output: Output) -> Site:
    team, shards = share.team, share.corpus.shards
    # The shards' vocabularies, taken as if they had no word in common, are a bound that costs nothing.
    at_most = dictionary_bytes(sum(shard.words for shard in shards), sum(shard.letters for shard in shards))
    if team.any(budget.workers_that_fit(at_most) < budget.workers)[0]:
        budget.require(*estimate_size(team, (shard for _, shard in share.shards())))
    dictionary = Dictionary.build(team, (shard for _, shard in share.shards()))

    free = budget.workspace(dictionary_bytes(len(dictionary), int(dictionary.vocabulary.offsets[-1])))
    workspace = Workspace(team.combine(free, min), share.job.bounds)
    groups: set[str] = set()
    if share.job.settings.group_by:
        groups = {name for _, shard in share.shards() for name in shard.groups.unique().to_pylist()}
        groups = team.combine(groups, operator.or_)
    is_stop = np.zeros(len(dictionary), np.uint8)
    return Site(
        share.job, team, share.corpus, share.shards_of_worker, dictionary, is_stop, sorted(groups), workspace, output
    )


def _count(site: Site) -> dict[str, int]:
    """Run each pass that the settings call for, and return the values that were chosen for the job."""
    settings, team, dictionary = site.job.settings, site.team, site.dictionary
    sortable = site.workspace.sortable_rows(ngram_layout(settings, with_bigrams=True).width)
    parts = settings.parts or choose_parts(site.corpus.tokens, team.size, sortable)
    sub = settings.sub or choose_sub(int(dictionary.tf.max()), site.corpus.tokens, team.size, sortable)
    for_pairs = for_suffixes = Partition.balanced(dictionary.tf, sub, parts, team.size)
    if not settings.sub:
        for_suffixes = Partition.balanced(dictionary.tf, max(sub, SUB_FOR_SUFFIXES), parts, team.size)

    # Entropy is cheapest after the n-grams, from their bigrams, but an automatic stoplist needs it first.
    entropy_first = "auto" in settings.stoplist or settings.ngrams[1] == 1
    sums = np.zeros((len(dictionary), 2)) if "auto" in settings.stoplist else None
    if entropy_first:
        with team.meter.stage("entropy"):
            count_neighbours(site, for_pairs, None, sums)
    mark_stop_words(site, sums)
    del sums

    cutoff = Cutoff(settings, site.corpus.documents)
    cutoff.observe(1, dictionary.tf, dictionary.df, site.is_stop.view(bool))
    with site.spool(PAIR.width) as bigrams:
        if settings.ngrams[1] > 1:
            count_ngrams(site, for_suffixes, cutoff, None if entropy_first else bigrams)
        if not entropy_first:
            with team.meter.stage("entropy"):
                count_neighbours(site, for_pairs, bigrams)
    # Every worker has seen all the words, which must count once.
    own = {n: scores for n, scores in cutoff.best.items() if n > 1}
    cutoff.adopt(cutoff.best | team.combine(own, cutoff.merge))
    write_words(site, cutoff.value)

    if settings.group_by and settings.ngrams[0] == 1:
        with team.meter.stage("groups"):
            count_words_by_group(site, parts, cutoff.value)
    if settings.repeats:
        with team.meter.stage("repeats"):
            count_repeats(site, for_suffixes, settings.repeats)
    return {"sub": sub, "parts": parts, "min_count": cutoff.value, "least_ranked_tf": cutoff.for_ranking}
