import random

import auditing_reference as reference
import numpy as np
import pytest

import termchurn
from termchurn.compute.duplicates import signatures
from termchurn.compute.duplicates.keeping import choose_kept
from termchurn.compute.duplicates.kernels import joining
from termchurn.errors import UsageError

TINY = {"block_bytes": 4096, "arena_bytes": 100_000, "sort_rows": 60, "message_bytes": 1000}


def clusters_of(rows):
    return sorted(tuple(map(int, ids)) for ids in rows.group_by("cluster").agg("id")["id"])


def duplicates(store, **options):
    return store.ask("duplicates", limit=options.pop("limit", 0), **options).value


@pytest.mark.parametrize(("similarity", "workers", "bounds"), [(0.8, 1, {}), (0.5, 3, TINY), (1, 2, TINY)])
def test_it_finds_the_clusters_of_all_pairs(kin, set_bounds, similarity, workers, bounds):
    set_bounds(**bounds)
    rows = duplicates(kin.lean, similarity=similarity, workers=workers)
    expected = sorted(reference.clusters(kin.documents, similarity), key=lambda cluster: -len(cluster))
    dropped = reference.dropped(kin.documents, similarity)
    assert len(expected) > 20
    assert rows.select("cluster", "doc_id", "id", "tokens", "keep", "size").rows() == [
        (number, document, str(document), len(kin.documents[document]), document not in dropped, len(cluster))
        for number, cluster in enumerate(expected, 1)
        for document in cluster
    ]
    for document, kept, found in rows.filter(~rows["keep"]).select("doc_id", "kept_doc_id", "similarity").rows():
        assert kept not in dropped and kept < document
        assert found == reference.jaccard(kin.documents[document], kin.documents[kept]) >= similarity


def test_a_slice_has_the_clusters_of_its_own_documents(kin):
    expected = reference.clusters(kin.documents[1::3], 0.6)
    found = clusters_of(duplicates(kin.store, similarity=0.6, where="third = 1"))
    assert found == [tuple(1 + 3 * number for number in cluster) for cluster in expected]


def test_later_pages_start_no_ranks(kin, monkeypatch):
    whole = kin.store.ask("duplicates", limit=0)
    monkeypatch.setattr("termchurn.pipeline.slices.run_task", None)
    assert duplicates(termchurn.Store(kin.store.path), limit=5, offset=7).equals(whole.value[7:12])
    assert duplicates(kin.store, offset=10_000).is_empty()
    assert whole.beside == {
        "clusters": whole.value["cluster"].max(),
        "documents": len(whole.value),
        "removable": (~whole.value["keep"]).sum(),
    }


@pytest.mark.parametrize(
    ("prefer", "key"),
    [
        ("third DESC, tokens", lambda record, words: (-record["third"], len(words))),
        ("has('w7') DESC, length(text)", lambda record, words: ("w7" not in words, len(record["text"]))),
    ],
)
def test_the_preferred_copy_stays(kin, prefer, key):
    order = sorted(range(400), key=lambda at: key(kin.records[at], kin.documents[at]))
    expected = sorted(order[at] for at in reference.dropped([kin.documents[at] for at in order], 0.8))
    rows = duplicates(kin.store, prefer=prefer)
    assert sorted(rows.filter(~rows["keep"])["doc_id"]) == expected
    assert kin.store.clean(dry_run=True, drop_duplicates=True, prefer=prefer)["doc_id"].to_list() == expected


@pytest.mark.parametrize("where", [None, "id = '5'"])
def test_a_preference_that_names_no_field_is_refused(kin, where):
    with pytest.raises(UsageError, match="no field 'fourth'"):
        duplicates(kin.store, prefer="fourth", where=where)


def test_one_document_has_no_duplicates(kin):
    assert duplicates(kin.store, where="id = '5'").is_empty()


def join(sets, sizes, similarity):
    """The root of each set, by the kernel alone."""
    records = [
        [number, size, len(keys), *sorted(keys)] for number, (keys, size) in enumerate(zip(sets, sizes, strict=True))
    ]
    data, starts = np.concatenate(records), np.cumsum([0, *map(len, records)])[:-1]
    starts = starts[np.argsort(sizes)]
    found = signatures.find_signatures(data, starts, similarity)
    forest, met = np.zeros((2, len(sets)), np.uint32)
    index = np.zeros((len(found.lists), 2), np.uint32), np.empty((len(found.lists) + 1, 4), np.uint32)
    joining.join(data, starts, similarity, *found, *index, met, forest)
    roots = np.empty(len(sets), np.int64)
    joining.find_roots(forest, np.arange(len(sets)), roots)
    return roots.tolist(), met


@pytest.mark.parametrize("seed", range(40))
def test_the_join_equals_comparing_all_pairs(seed, monkeypatch):
    monkeypatch.setattr(signatures, "LONGEST_LIST", 2 + seed)
    rng = random.Random(seed)
    similarity, keys = rng.choice([0.3, 0.5, 0.6, 2 / 3, 0.75, 0.8, 1]), range(1, rng.randint(8, 30))
    sets = [set(rng.sample(keys, rng.randint(1, len(keys)))) for _ in range(100)]
    sizes = [len(each) + rng.choice([0, 0, 1, 3]) for each in sets]
    roots = list(range(len(sets)))
    for one in range(len(sets)):
        for other in range(one):
            overlap = len(sets[one] & sets[other])
            if overlap / (sizes[one] + sizes[other] - overlap) >= similarity:
                low, high = sorted([roots[one], roots[other]])
                roots = [low if root == high else root for root in roots]
    assert join(sets, sizes, similarity)[0] == roots


@pytest.mark.parametrize(("own", "clusters"), [(2, 1), (4, 2000)])
def test_a_common_footer_is_not_compared_pair_by_pair(own, clusters):
    roots, met = join([range(1, 21)] * 2000, [20 + own] * 2000, 0.8)
    assert len(set(roots)) == clusters
    assert np.count_nonzero(met) <= 1


def filled_in(rng, count, size, values):
    """A template with five slots. A value has one word or two."""
    slots = rng.sample(range(size), 5)

    def words(at):
        value = rng.randrange(values)
        return [1000 * at + 100 + value] * (1 + (value == 0)) if at in slots else [1 + at]

    return [[word for at in range(size) for word in words(at)] for _ in range(count)]


@pytest.mark.parametrize("seed", range(12))
def test_templates_are_joined_and_kept_as_by_comparing_all_pairs(seed, monkeypatch):
    monkeypatch.setattr(signatures, "LONGEST_LIST", 3)
    rng = random.Random(seed)
    documents, similarity = filled_in(rng, 250, rng.choice([35, 60]), rng.choice([4, 7])), rng.choice([0.6, 0.8])
    lengths = np.array([len(words) for words in documents])
    kept, found = choose_kept(np.concatenate(documents).astype(np.uint32), lengths, 0 * lengths, similarity)
    assert set(np.flatnonzero(kept != np.arange(250))) == reference.dropped(documents, similarity)
    assert found.tolist() == [reference.jaccard(documents[at], documents[other]) for at, other in enumerate(kept)]

    sets = [{hash(window) for window in reference.windows(words, 5)} for words in documents]
    roots = np.array(join(sets, list(map(len, sets)), similarity)[0])
    components = sorted(tuple(np.flatnonzero(roots == root)) for root in set(roots) if sum(roots == root) > 1)
    assert components == reference.clusters(documents, similarity)


def test_a_template_gives_short_lists():
    documents = filled_in(random.Random(1), 5000, 35, 20)
    sets = [sorted({hash(window) for window in reference.windows(words, 5)}) for words in documents]
    data = np.concatenate([[number, len(keys), len(keys), *keys] for number, keys in enumerate(sets)])
    lists = signatures.find_signatures(data, np.cumsum([0, *(len(keys) + 3 for keys in sets)])[:-1], 0.8).lists
    assert np.bincount(lists).max() <= signatures.LONGEST_LIST
