import json
from pathlib import Path

import numpy as np
import pytest

from idol.answers.api import compare, export_index, lookup
from idol.answers.index_file import open_index_file
from idol.errors import ConfigError, IdolError
from idol.scan.blob import Part
from idol.scan.canonical import fqdn_key
from tests.support.analysed import lines, names


@pytest.fixture
def index(harvest, tmp_path):
    harvest({"a.nt": lines(range(50)), "blank.nt": "_:b <a:p> <a:o> .\n"})
    return Path(export_index(tmp_path / "all.idx", out=tmp_path).path)


def test_a_filter_of_several_slices_misses_nothing_and_keeps_its_bound(harvest, tmp_path):
    harvest({"large.nt": lines(range(140_000))})
    written = export_index(tmp_path / "all.idx", out=tmp_path)
    assert compare(tmp_path / "data" / "large.nt", index=written.path).held_triples == 140_000
    assert names(lookup("http://example.org/139999", index=written.path).distributions) == ["large.nt"]

    absent = np.sort(np.random.default_rng(1).integers(0, 2**64, 10**7, np.uint64))
    with open_index_file(Path(written.path)) as opened:
        (answer,) = opened.ask(Part.TRIPLES, fqdn_key("example.org"), absent)
    assert 0.6 * answer.false_hits < answer.held.sum() < 1.3 * answer.false_hits
    assert answer.false_hits <= len(absent) * written.false_positive_rate
    assert written.false_positive_rate == pytest.approx(0.9 / 140_000, rel=0.1)


def test_it_has_the_same_bytes_each_time(index, tmp_path):
    export_index(tmp_path / "again.idx", out=tmp_path)
    assert (tmp_path / "again.idx").read_bytes() == index.read_bytes()


def test_the_bound_is_shown(index, idol):
    assert "false hits   at most 1 in " in idol("index", "export", index)[1]
    assert "the chance of a wrong one is 1 in " in idol("lookup", lines([1]), "--index", index)[1]
    written = json.loads(idol("index", "export", index, "--json")[1])
    assert (written["format_version"], written["bytes"]) == (1, index.stat().st_size)
    assert 0 < lookup(lines([1]), index=index).error_bound <= written["lookup_error"] < 1e-6


def test_a_later_format_and_other_files_are_refused(index, tmp_path):
    data = index.read_bytes()
    index.write_bytes(data[:12] + b"\2" + data[13:])
    with pytest.raises(IdolError, match="has format 2, and this release reads up to 1"):
        lookup("urn:b", index=index)
    with pytest.raises(ConfigError, match="is not an index"):
        lookup("urn:b", index=tmp_path / "data" / "a.nt")
    with pytest.raises(ConfigError, match="no index file"):
        lookup("urn:b", index=tmp_path / "missing.idx")
    with pytest.raises(IdolError, match="cannot write"):
        export_index(tmp_path / "data", out=tmp_path)


def test_damage_gives_a_message_or_the_right_answer(index):
    data = index.read_bytes()
    cut_short = [data[:length] for length in range(0, len(data), 29)]
    flipped = [data[:at] + bytes([data[at] ^ 0x12]) + data[at + 1 :] for at in range(len(data))]
    refused = 0
    for damaged in cut_short + flipped:
        index.write_bytes(damaged)
        try:
            assert names(lookup(lines([1]), index=index).distributions) == ["a.nt"]
        except IdolError:
            refused += 1
    assert refused > len(cut_short)
