import json
import random
from math import ceil

import pytest

from idol.answers.api import cover
from idol.errors import ConfigError
from tests.support.analysed import lines, names


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_plain_sets(harvest, tmp_path, seed):
    chance = random.Random(seed)
    triples = lines(range(40)).splitlines(True) + lines(range(40), "other.org").splitlines(True)
    files = {f"{number}.nt": set(chance.sample(triples, chance.randint(1, 30))) for number in range(12)}
    harvest({name: "".join(held) for name, held in files.items()})
    total = len(set().union(*files.values()))
    for share, minimise in [(0.5, "distributions"), (0.9, "bytes"), (1, "distributions"), (1, "bytes")]:
        found = cover(share, minimise=minimise, out=tmp_path)
        chosen, union = names(found.picks), set()
        for name, pick in zip(chosen, found.picks, strict=True):
            assert pick.adds == len(files[name] - union)
            union |= files[name]
            assert pick.share_so_far == len(union) / total
        assert (found.distinct_ground_triples, found.all_distinct_ground_triples) == (len(union), total)
        assert len(union) >= ceil(share * total)
        for spared in chosen:
            assert len(set().union(*(files[name] for name in chosen if name != spared))) < share * total
        assert found.bytes_saved == sum(len("".join(files[name])) for name in files if name not in chosen)


def test_few_files_or_few_bytes(harvest, tmp_path):
    harvest({"all.nt": lines(range(10)) * 5, "low.nt": lines(range(5)), "high.nt": lines(range(5, 10))})
    assert names(cover(1, out=tmp_path).picks) == ["all.nt"]
    assert sorted(names(cover(1, minimise="bytes", out=tmp_path).picks)) == ["high.nt", "low.nt"]


def test_the_smaller_mirror_is_taken_and_a_needless_pick_is_dropped(harvest, tmp_path):
    files = {"middle.nt": lines(range(2, 10)), "low.nt": lines(range(6)), "high.nt": lines(range(6, 12))}
    harvest(files | {"a-mirror.nt": "# of low.nt\n" + files["low.nt"]})
    assert sorted(names(cover(1, out=tmp_path).picks)) == ["high.nt", "low.nt"]


def test_a_harvest_without_ground_triples_needs_nothing(harvest, tmp_path):
    harvest({"blank.nt": "_:b <a:p> <a:o> .\n"})
    assert cover(out=tmp_path).picks == ()


@pytest.mark.parametrize("share", [0, 99, float("nan")])
def test_a_share_is_a_fraction(store, tmp_path, share):
    with pytest.raises(ConfigError, match=r"such as 0\.99"):
        cover(share, out=tmp_path)


def test_what_the_command_prints(harvest, idol):
    harvest({"a.nt": lines(range(9)), "b.nt": lines(range(1, 10))})
    assert (
        "1 of 2 distributions: 9 of 10 distinct ground triples (90.0%)" in idol("cover", "--share", "0.9")[1]
    )
    assert idol("cover", "--share", "90%") == idol("cover", "--share", "0.9")
    assert len(json.loads(idol("cover", "--json")[1])["picks"]) == 2
