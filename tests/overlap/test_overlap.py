import random
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idol.model.overlap import Level
from idol.overlap.bucket_reader import bucket_ranges
from idol.overlap.buckets import Bucket
from idol.overlap.compare import cross_lookup_is_cheaper
from idol.overlap.fqdn_index import HOLDING
from idol.overlap.results import OVERLAPS, overlap_totals
from idol.scan import filters
from idol.store.commits import last_committed_run
from idol.store.runs import RUNS_FOLDER
from tests.overlap.harvest import analyse, dataset, fill, stored_pairs, triples

URLS = list("abcdefg")
contents = st.dictionaries(st.sampled_from("xyz"), st.sets(st.integers(0, 12))).map(
    lambda hosts: {triple for host, numbers in hosts.items() for triple in triples(numbers, host)}
)
harvests = st.dictionaries(st.sampled_from(URLS), contents)


def memberships(*names):
    return st.fixed_dictionaries(
        {url: st.lists(st.sampled_from(names), max_size=2, unique=True) for url in URLS}
    )


def pairs_found(store, level=Level.DISTRIBUTION):
    found = [((pair.a, pair.b), pair.shared) for pair in stored_pairs(store, level)]
    assert len(found) == len(dict(found))
    return dict(found)


def pairs_of(files):
    return {
        (a, b): len(files[a] & files[b]) for a, b in combinations(sorted(files), 2) if files[a] & files[b]
    }


def assert_level(store, level, files, groups, paired=lambda key: True):
    held = {key: set().union(*(files[url] for url in urls)) for key, urls in groups.items()}
    outside = {key: set().union(*(files[url] for url in files.keys() - urls)) for key, urls in groups.items()}
    assert {key: (found.distinct, found.unique) for key, found in store[OVERLAPS[level]].items()} == {
        key: (len(held[key]), len(held[key] - outside[key])) for key in groups if held[key]
    }
    assert pairs_found(store, level) == pairs_of({key: held[key] for key in groups if paired(key)})


@settings(max_examples=40)
@given(
    files=harvests,
    datasets=memberships("p", "q", "r", "r/1", "r/2"),
    sources=memberships("s", "t", "u"),
    bucket_rows=st.sampled_from([8, 50, 10_000]),
)
def test_every_plan_gives_what_sets_give(store, make_context, files, datasets, sources, bucket_rows):
    fill(store, files, datasets, sources)
    by_dataset = {
        dataset(name).key: {url for url in files if any(own.startswith(name) for own in datasets[url])}
        for name in ("p", "q", "r", "r/1", "r/2")
    }
    for plan in ("auto", "bloom", "merge"):
        analyse(make_context, plan=plan, bucket_rows=bucket_rows)
        assert overlap_totals(store).distinct_ground_triples == len(set().union(*files.values()))
        assert_level(store, Level.DISTRIBUTION, files, {url: {url} for url in files})
        assert_level(store, Level.DATASET, files, by_dataset, paired=lambda key: "/" not in key)
        assert_level(
            store, Level.SOURCE, files, {s: {url for url in files if s in sources[url]} for s in "stu"}
        )


@pytest.mark.parametrize("plan", ["auto", "bloom", "merge"])
def test_large_fqdns_are_cut_into_ranges(store, make_context, plan):
    files = {
        "a": triples(range(150_000)),
        "b": triples(range(149_000, 160_000)),
        "c": triples(range(0, 200_000, 97)),
    }
    fill(store, files)
    assert analyse(make_context, plan=plan, bucket_rows=50_000)["buckets_compared"] == 4
    assert pairs_found(store) == pairs_of(files)


def test_false_hits_of_a_filter_are_not_counted(store, make_context, monkeypatch):
    monkeypatch.setattr(filters, "false_positive_rate", lambda keys: np.full(len(keys), 0.4))
    files = {"a": triples(range(500)), "b": triples(range(450, 900))}
    fill(store, files)
    analyse(make_context, plan="bloom")
    assert pairs_found(store) == {("a", "b"): 50}


def test_auto_probes_a_large_holder_for_a_few_small_ones_and_merges_otherwise():
    def probed(*counts):
        holdings = np.zeros(len(counts), HOLDING)
        holdings["count"] = counts
        return cross_lookup_is_cheaper(holdings, 1).all()

    assert probed(1_000_000, 1000, 1000)
    assert not probed(1_000_000, 1_000_000)
    assert not probed(*[10_000] * 200)


@pytest.mark.parametrize("bucket_rows", [40, 10_000])
def test_a_crowd_pairs_with_its_ten_largest_and_every_listed_pair_is_exact(store, make_context, bucket_rows):
    rng = random.Random(0)
    files = {f"f{i:02}": triples(range(3)) | triples(range(10 * i), f"own{i}") for i in range(30)}
    for number in range(10, 25):
        for url in rng.sample(sorted(files), rng.choice([2, 3, 18])):
            files[url] |= triples([number])
    fill(store, files)
    analyse(make_context, crowd=15, bucket_rows=bucket_rows)

    nominated = set()
    for triple in triples(range(25)):
        holders = sorted(
            (url for url in files if triple in files[url]), key=lambda url: (-len(files[url]), url)
        )
        largest = holders[:10] if len(holders) > 15 else holders
        nominated |= {tuple(sorted((a, b))) for a in holders for b in largest if a != b}
    assert pairs_found(store) == {
        pair: shared for pair, shared in pairs_of(files).items() if pair in nominated
    }
    assert len(nominated) < len(pairs_of(files))
    overlaps = store[OVERLAPS[Level.DISTRIBUTION]]
    assert (overlaps.get("f00").cut, overlaps.get("f29").cut) == (True, False)
    assert overlap_totals(store).distinct_ground_triples == len(set().union(*files.values()))


@settings(max_examples=20)
@given(files=harvests)
def test_a_pair_is_kept_if_either_side_has_it_among_its_largest(store, make_context, files):
    fill(store, files)
    analyse(make_context, partners=2)
    every = pairs_of(files)
    kept = set()
    for url, overlap in store[OVERLAPS[Level.DISTRIBUTION]].items():
        own = sorted((pair for pair in every if url in pair), key=lambda pair: (-every[pair], pair))
        kept |= set(own[:2])
        assert overlap.cut == (len(own) > 2)
    assert pairs_found(store) == {pair: every[pair] for pair in kept}


def test_only_fqdns_whose_fingerprints_changed_are_compared_again(store, make_context):
    files = {url: triples(range(100), "x") | triples(range(100), "y") for url in "bc"}
    fill(store, files)
    assert analyse(make_context, bucket_rows=400)["buckets_compared"] == 2
    assert analyse(make_context, bucket_rows=400)["buckets_compared"] == 0

    files |= {"a": triples(range(5), "z"), "c": files["c"] - triples([7], "y")}
    fill(store, files)
    assert analyse(make_context, bucket_rows=400)["buckets_compared"] == 1
    assert pairs_found(store) == {("b", "c"): 199}
    # A result of three measures for each of the two, their plans, and the working blobs of no earlier run.
    assert len(list(store.blobs.names("overlap/sets"))) == 6
    working = list(store.blobs.names(RUNS_FOLDER))
    assert not any("/scratch/" in name for name in working)
    assert sum("/plans/" in name for name in working) == 1
    assert {name.split("/")[1] for name in working} == {last_committed_run(store)}


@pytest.mark.parametrize(("workers", "lengths"), [(1, [4, 4, 1]), (3, [2, 2, 2, 2, 1]), (99, [1] * 9)])
def test_neighbouring_buckets_go_together_while_every_worker_gets_some(workers, lengths):
    buckets = [*(Bucket("large", piece, 8, 100) for piece in range(8)), Bucket("small", 0, 1, 50)]
    found = list(bucket_ranges(reversed(buckets), workers, most=4))
    assert [len(neighbours) for neighbours in found] == lengths
    assert [bucket for neighbours in found for bucket in neighbours] == buckets
