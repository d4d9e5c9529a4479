"""Targets for the compiled operations on arrays, each against plain Python."""

from collections import Counter, defaultdict

import numpy as np

from idol.model.term_table import TermColumn
from idol.overlap.holders import count_shared, holder_sets
from idol.publish._columns import interleaved
from idol.scan._hashes import interleave, number_distinct, places_among
from idol.scan._sort import merge_runs, sort_rows
from idol.scan.rows import ROW, OnDuplicate


def _hashes(rng, most_bits=14):
    """Uniform, narrow, clustered, few or at the very ends; scattered, or in stretches."""
    count = int(2 ** rng.uniform(0, most_bits)) - 1
    first = rng.choice([0, rng.getrandbits(64), 2**64 - 50])
    make = rng.choice(
        [
            lambda: rng.getrandbits(64),
            lambda: (first + rng.getrandbits(6)) % 2**64,
            lambda: rng.getrandbits(3) << 61 | rng.getrandbits(12),
            lambda: 2 ** rng.randrange(65) - 1,
        ]
    )
    pool = [make() for _ in range(rng.choice([1, count // 40 + 1, count + 1]))]
    stretch = rng.choice([1, 1, 9])
    return [it for it in rng.choices(pool, k=count // stretch) for _ in range(stretch)]


def _array(hashes):
    return np.array(hashes, np.uint64)


def sort(rng):
    """Sorting is stable, and merging sorted runs gives the same as sorting them all."""
    how = rng.choice([OnDuplicate.KEEP_ONE, OnDuplicate.ADD_VALUES, OnDuplicate.KEEP_ALL])
    groups = 1 if how is OnDuplicate.KEEP_ALL else rng.choice([1, 1, 3, 200])
    ranks, tags = rng.sample(range(groups), groups), rng.choice([1, 4, 2**32])
    rows = [(it, rng.randrange(1000), rng.randrange(groups), rng.randrange(tags)) for it in _hashes(rng)]
    if how is OnDuplicate.KEEP_ALL:
        expected = sorted(rows, key=lambda row: row[0])
    else:
        values = defaultdict(list)
        for key, value, group, tag in rows:
            values[ranks[group], key, tag, group].append(value)
        join = sum if how is OnDuplicate.ADD_VALUES else lambda found: found[0]
        expected = [(key, join(found), group, tag) for (_, key, tag, group), found in sorted(values.items())]

    def in_order(some):
        return sort_rows(np.array(some, ROW), np.array(ranks, np.uint32), how)

    assert in_order(rows).tolist() == expected
    if groups == 1 and rows:
        size = rng.randint(len(rows) // 50 + 1, len(rows))
        runs = [in_order(rows[start : start + size]) for start in range(0, len(rows), size)]
        assert merge_runs(runs, how).tolist() == expected


def holders(rng):
    hashes, most = _hashes(rng), rng.choice([1, 3, 300])
    owners = [rng.randrange(most) for _ in hashes]
    held = defaultdict(set)
    for owner, key in zip(owners, hashes, strict=True):
        held[key].add(owner)
    expected = {key: tuple(sorted(each)) for key, each in held.items()}

    def listed(sets):
        found = [
            tuple(sets.members[at : at + size]) for at, size in zip(sets.starts, sets.sizes, strict=True)
        ]
        assert len(set(found)) == len(found)
        return found

    places, numbers, sets = holder_sets(np.array(owners, np.uint32), _array(hashes))
    members = listed(sets)
    assert len(places) == len(expected)
    assert {hashes[place]: members[n] for place, n in zip(places, numbers, strict=True)} == expected
    sets, counts = count_shared(np.array(owners, np.uint32), _array(hashes))
    assert dict(zip(listed(sets), counts, strict=True)) == Counter(it for it in expected.values() if it[1:])


def hashes(rng):
    known, others = _hashes(rng, 10), _hashes(rng, 10)
    places = {key: place for place, key in enumerate(dict.fromkeys(known))}
    numbers, firsts = number_distinct(_array(known))
    assert numbers.tolist() == [places[key] for key in known]
    assert firsts.tolist() == [known.index(key) for key in places]
    asked = rng.sample(known + others, len(others))
    found = places_among(_array(list(places)), _array(asked))
    assert found.tolist() == [places.get(key, len(places)) for key in asked]
    flags = rng.sample([1] * len(known) + [0] * len(others), len(known) + len(others))
    sources = iter(others), iter(known)
    both = interleave(np.array(flags, np.uint8), _array(known), _array(others))
    assert both.tolist() == [next(sources[flag]) for flag in flags]


def columns(rng):
    rows, texts = rng.choice([0, 1, 40]), ["", ",", "é", "東京", "a" * 100]
    listed, places = rng.choices(texts, k=rows), rng.choices(range(len(texts)), k=rows)
    counts = [rng.choice([0, 9, 10, rng.getrandbits(rng.randrange(64))]) for _ in range(rows)]
    kinds = [
        (constant := rng.choice(texts), [constant] * rows),
        (listed, listed),
        (TermColumn(texts, np.array(places, np.int64)), [texts[place] for place in places]),
        (np.array(counts, np.int64).repeat(2)[::2], map(str, counts)),
    ]
    given, cells = zip(*rng.sample(kinds, rng.randint(2, 4)), strict=True)
    assert interleaved(given) == "".join(map("".join, zip(*cells, strict=True))).encode()
