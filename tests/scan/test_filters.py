from math import log, sqrt

import numpy as np
import pytest
from pybloomfilter import BloomFilter

from idol.scan.blob import open_scan
from idol.scan.canonical import fingerprint, fqdn_key
from idol.scan.filters import Filter, fill_slices, plan_slices
from tests.support.scanning import scan_blocks


def random_keys(seed, count):
    return np.sort(np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64))


def filter_of(keys, **changes):
    slices = plan_slices(np.zeros(1, np.uint64), np.array([len(keys)]))
    for column, value in changes.items():
        slices[column] = value
    bits = fill_slices(slices, keys)
    return Filter(slices, lambda start, stop: bits[start:stop])


def as_bytes(keys):
    return [key.to_bytes(8, "little") for key in keys.tolist()]


@pytest.mark.parametrize(
    ("count", "rate"), [(50_000, 1e-7), (100_001, 0.9 / 100_001), (500_000, 0.9 / 500_000)]
)
def test_size_and_measured_rate_follow_the_papers_equations(count, rate):
    keys = random_keys(0, count)
    bloom = filter_of(keys)
    assert 8 * bloom.slices["size"].sum() == pytest.approx(-count * log(rate) / log(2) ** 2, rel=1e-3)
    assert bloom.may_hold(keys).all()
    rounds, probes = (150 if rate == 1e-7 else 25), 1_000_000
    strangers = random_keys(1, probes)
    # Adding a little to each key makes new ones and keeps their order.
    false_hits = sum(bloom.may_hold(strangers + np.uint64(step)).sum() for step in range(rounds))
    expected = rate * rounds * probes
    assert abs(false_hits - expected) < 3 * sqrt(expected)


@pytest.mark.parametrize("count", [1, 7, 3000])
def test_the_library_sets_the_same_bits(count):
    keys = random_keys(2, count)
    ours = filter_of(keys).library_filter(0)
    theirs = BloomFilter(
        count, 1e-7, hash_seeds=list(ours.hash_seeds), data_array=bytes(len(ours.data_array))
    )
    theirs.update(as_bytes(keys))
    assert theirs.data_array == ours.data_array
    assert ours.num_hashes == BloomFilter(count, 1e-7).num_hashes


def test_the_library_gives_the_same_answers_even_wrong_ones():
    keys = random_keys(3, 2000)
    overfull = filter_of(keys, size=512, hashes=3)
    strangers = random_keys(4, 2000)
    strangers = strangers[strangers >= keys[0]]
    answers = overfull.may_hold(strangers)
    assert 0.2 < answers.mean() < 0.8
    library = overfull.library_filter(0)
    assert answers.tolist() == [key in library for key in as_bytes(strangers)]


def test_a_scan_has_one_filter_for_each_subject_fqdn(store):
    lines = {
        host: [f"<http://{host}/{i}> <a:p> <a:o> .\n".encode() for i in range(50)] for host in ("a", "b")
    }
    scan_blocks(store.blobs, "scan", lines["a"] + lines["b"])
    keys = {host: np.sort(np.array(list(map(fingerprint, lines[host])), np.uint64)) for host in lines}
    with open_scan(store.blobs, "scan") as scan:
        assert scan.filter(fqdn_key("a")).may_hold(keys["a"]).all()
        assert not scan.filter(fqdn_key("a")).may_hold(keys["b"]).any()
        assert not scan.filter(fqdn_key("c")).may_hold(keys["b"]).any()
