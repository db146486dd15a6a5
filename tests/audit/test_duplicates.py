import random

import numpy as np
import pytest
from audit import reference

import termchurn
from termchurn.compute.duplicates.kernels import joining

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
    assert len(expected) > 20
    assert rows.select("cluster", "doc_id", "id", "tokens", "keep", "size").rows() == [
        (number, document, str(document), len(kin.documents[document]), document == cluster[0], len(cluster))
        for number, cluster in enumerate(expected, 1)
        for document in cluster
    ]


def test_a_slice_has_the_clusters_of_its_own_documents(kin):
    expected = reference.clusters(kin.documents[1::3], 0.6)
    found = clusters_of(duplicates(kin.store, similarity=0.6, where="third = 1"))
    assert found == [tuple(1 + 3 * number for number in cluster) for cluster in expected]


def test_later_pages_start_no_ranks(kin, monkeypatch):
    whole = kin.store.ask("duplicates", limit=0)
    monkeypatch.setattr("termchurn.pipeline.slices.run_task", None)
    assert duplicates(termchurn.Store(kin.store.path), limit=5, offset=7).equals(whole.value[7:12])
    assert duplicates(kin.store, offset=10_000).is_empty()
    assert whole.beside == {"clusters": whole.value["keep"].sum(), "documents": len(whole.value)}


def test_one_document_has_no_duplicates(kin):
    assert duplicates(kin.store, where="id = '5'").is_empty()


def join(sets, sizes, similarity):
    """The root of each set, by the kernel alone."""
    records = [
        [number, size, len(keys), *sorted(keys)] for number, (keys, size) in enumerate(zip(sets, sizes, strict=True))
    ]
    data, starts = np.concatenate(records), np.cumsum([0, *map(len, records)])[:-1]
    slots = 2 << len(data).bit_length()
    forest, met = np.zeros((2, len(sets)), np.uint32)
    index = np.zeros(slots, np.int64), np.empty((slots, 2), np.uint32), np.empty((len(data), 4), np.uint32)
    joining.join(data, starts[np.argsort(sizes)], similarity, forest, *index, met)
    roots = np.empty(len(sets), np.int64)
    joining.find_roots(forest, np.arange(len(sets)), roots)
    return roots.tolist(), met


@pytest.mark.parametrize("seed", range(40))
def test_the_join_equals_comparing_all_pairs(seed):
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
