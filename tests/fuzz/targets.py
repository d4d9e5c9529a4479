"""Each target makes one case from its random numbers, and raises if the product and its oracle differ."""

import bz2
import re
import tempfile
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np

from idol.answers.dedup import _records
from idol.read.containers._bzip2 import BlockDecoder, find_magics
from idol.read.hdt.terms import as_term
from idol.read.turtle._ntriples import plain_lines
from idol.scan.blob import open_scan
from idol.scan.canonical import InvalidStatement, canonical_line
from idol.scan.filters import Filter, fill_slices, plan_slices
from idol.store.files import FileBlobs
from tests.fuzz import arrays
from tests.fuzz.documents import json_ld, rdf_xml, turtle
from tests.fuzz.inputs import damaged, document, exactly
from tests.scan import oracle
from tests.scan.test_scan import assert_matches_oracle
from tests.schema.oracle import expected_schema
from tests.schema.test_counts import random_lines, tables
from tests.support.hdt import Writer
from tests.support.reading import Trickle, read
from tests.support.scanning import scan_blocks
from tests.support.serialisations import CONTAINERS, SYNTAXES, TRIPLES


def scanner(rng):
    """RejectedLine lines, counts, partitions and stored rows, wherever blocks are cut."""
    documents = [document(rng, rng.choice([3, 30, 300])) for _ in range(rng.randint(1, 2))]
    blocks = []
    for number, data in enumerate(documents):
        lines = data.splitlines(keepends=True)
        cuts = sorted(rng.choices(range(len(lines) + 1), k=rng.choice([0, 3, len(lines)])))
        blocks += [(exactly(b"".join(lines[a:b])), number) for a, b in pairwise([0, *cuts, len(lines)])]
    options = rng.choice([{}, {}, {"threads": 3}, {"memory": 20_000}, {"memory": 60_000, "threads": 2}])
    with tempfile.TemporaryDirectory() as folder:
        assert_matches_oracle(FileBlobs(Path(folder)), blocks, oracle.Graph.of(*documents), **options)


def canonical(rng):
    lenient = rng.random() < 0.5
    for line in document(rng, 50).splitlines():
        expected = found = InvalidStatement
        with suppress(oracle.Invalid):
            triple = oracle.parse_line(line, lenient)
            expected = triple and f"{oracle.spell(triple)} .\n".encode()
        with suppress(InvalidStatement):
            found = canonical_line(line, lenient=lenient)
        assert found == expected, (line, found, expected)


def records(rng):
    """De-duplication keeps each wanted triple once, with its first origin."""
    documents = [document(rng, 10) for _ in range(3)]
    wanted = bytes(rng.random() < 0.8 for _ in documents)
    held, expected = bytearray(), {}
    for origin, data in enumerate(documents):
        held += _records.Recorder(origin, lambda _, label: b"_:" + label).records(exactly(data), 0, False)
        for line in data.splitlines() if wanted[origin] else ():
            with suppress(oracle.Invalid):
                if triple := oracle.parse_line(line):
                    expected.setdefault(oracle.spell(triple).encode(), (origin, not oracle.blanks(triple)))
    kept = _records.distinct(_records.by_bin(held)[0], wanted)
    assert _records.as_lines(kept, [b" 0\n", b" 1\n", b" 2\n"]) == (
        b"".join(b"%s %d\n" % (text, origin) for text, (origin, _) in sorted(expected.items())),
        len(expected),
        sum(ground for _, ground in expected.values()),
    ), documents


def plain(rng):
    data = document(rng, 10)
    start = rng.choice([0, rng.randint(0, len(data))])
    end = rng.choice([len(data), rng.randint(start, len(data))])
    lines = re.compile(rb"(?:[<_][^\n]*\.\r?\n)*").match(data, start, end)
    assert plain_lines(data, start, end) == (lines.end(), lines[0].count(b"\n")), (data, start, end)


def filters(rng):
    """A filter holds its keys, and answers for others as the library's does."""
    numbers = np.random.default_rng(rng.randrange(2**32))
    keys = np.unique(numbers.integers(2**64, size=int(2 ** rng.uniform(0, 17)), dtype=np.uint64))
    slices = plan_slices(np.zeros(1, np.uint64), np.array([len(keys)]))
    bits = fill_slices(slices, keys)
    bloom = Filter(slices, lambda start, stop: bits[start:stop].copy())
    assert bloom.may_hold(keys).all()
    others, library = keys[:50] + np.uint64(1), bloom.library_filter(0)
    assert bloom.may_hold(others).tolist() == [
        key.to_bytes(8, "little") in library for key in others.tolist()
    ]


def bzip2(rng):
    """A block gives its text. A damaged one gives that or nothing."""
    alphabet = rng.randbytes(rng.choice([1, 2, 20, 999]))
    runs = (
        rng.choice([1, 1, 1, 3, 4, 5, rng.randrange(1, 600)]) for _ in range(int(2 ** rng.uniform(0, 11)))
    )
    text = b"".join(bytes([rng.choice(alphabet)]) * length for length in runs) * rng.choice([1, 1, 2, 7])
    text = rng.choice([text, document(rng, 100) + b"\n"])[:700_000]
    packed = bz2.compress(text)
    (start, _), (stop, _) = find_magics(exactly(packed), 0, len(packed))
    assert _decoder().decode(exactly(packed), start + 48, stop) == text
    for _ in range(20):
        spoiled = bytearray(packed)
        # Half of the damage is to the tables, which come first.
        spoiled[rng.randrange(min(len(packed), rng.choice([100, len(packed)])))] ^= 1 << rng.randrange(8)
        cut = rng.choice([stop, rng.randint(start + 48, stop)])
        assert _decoder().decode(exactly(spoiled[: (cut + 71) // 8]), start + 48, cut) in (None, text)


def fast_path(rng):
    """The fast parsers change no result of the slow ones, wherever their chunks are cut."""
    module, (head, rest) = rng.choice([("turtle.parser", turtle(rng)), ("xml.rdfxml", rdf_xml(rng))])
    body = head + rng.choice([rest, damaged(rng, rest)])
    settings = {"strict": rng.random() < 0.2, "syntax_depth": rng.choice([8, 400])}

    def result():
        found = read(body, **settings)
        unnamed = sorted(re.sub(rb"idol-[a-z]+-[0-9]+", b"", line) for line in found.lines)
        nodes = len(set(re.findall(rb"idol-[a-z]+-[0-9]+", b"".join(found.lines))))
        return found.outcome.status == "failed" or (found.figures, found.outcome.format, unnamed, nodes)

    with patch(f"idol.read.{module}.read_fast", lambda *_: None):
        expected = result()
    with patch("idol.read.fast_path._CHUNK_BYTES", rng.choice([rng.randint(1, 300), 2**17])):
        assert result() == expected, body


def json_arrays(rng):
    """Converting the items of an array in bulk changes no result of converting them one by one."""
    body = json_ld(rng, as_array=True)
    head, mark, rest = body.partition(b'"@graph"')
    body = rng.choice([body, head + mark + damaged(rng, rest)])
    settings = {"strict": rng.random() < 0.2, "syntax_depth": rng.choice([6, 400])}

    def result():
        found = read(body, **settings)
        unnamed = sorted(re.sub(rb"_:\S+", b"_:", line) for line in found.lines)
        return found.outcome.status == "failed" or (found.figures, unnamed)

    with patch("idol.read.json.reader.JsonReader.peek_objects", lambda *_: None):
        expected = result()
    with patch("idol.read.json.jsonld._OBJECTS_BYTES", rng.choice([rng.randint(1, 900), 2**17])):
        assert result() == expected, body


def schema(rng):
    """Patterns, cardinalities and outlinks, with the triples grouped by subject or not, in any memory."""
    lines = random_lines(rng.choice([1, 30, 700]), rng.random())
    text = "".join(rng.choice([lines, sorted(lines * 3)]))
    with tempfile.TemporaryDirectory() as folder:
        blobs = FileBlobs(Path(folder))
        scan_blocks(blobs, "scan", [text.encode()], memory=rng.choice([None, 20_000]))
        with open_scan(blobs, "scan") as scan:
            assert tables(scan.schema()) == expected_schema(text), text


def hdt(rng):
    """Any strings give the terms that Python spells. Damage under right checksums raises nothing."""
    strings = [
        damaged(rng, it).replace(b"\0", b"") for it in rng.choices(_HDT_STRINGS, k=rng.choice([3, 60]))
    ]
    strings += _HDT_STRINGS
    triples = {tuple(rng.choices(strings, k=3)) for _ in range(rng.choice([1, 9, 99]))}
    block_size, lines = rng.choice([1, 3, 16]), []
    with patch("idol.read.document.Document.write", lambda _, block, numbers: lines.append(block)):
        read(Writer(block_size).file(triples))
    expected = (b" ".join([*map(as_term, triple), b".\n"]) for triple in triples)
    assert sorted(b"".join(lines).splitlines(keepends=True)) == sorted(expected), triples

    def spoil(data):
        return bytes(
            rng.choice([0, 0x80, 0xFF, rng.randrange(256)]) if rng.random() < rate else it for it in data
        )

    rate = rng.choice([0.001, 0.01, 0.2])
    body = Writer(
        block_size, spoil, lambda it: rng.choice([0, it + 1, 2**62]) if rng.random() < rate else it
    ).file(triples)
    outcome = read(body, statement_bytes=rng.choice([20, 2**20])).outcome
    assert (outcome.status == "ok") != bool(outcome.reason), body


def reader(rng):
    """Damage in any syntax or container raises nothing, and what is not `ok` has a reason."""
    body = _graph_as(rng.choice(list(SYNTAXES)))
    pack = rng.choice([bytes, rng.choice(list(CONTAINERS.values()))])
    body = rng.choice([damaged(rng, body), damaged(rng, pack(body))])
    strict = rng.random() < 0.2
    outcome = read(Trickle(body, size=rng.choice([7, 2**20])), strict=strict).outcome
    assert (outcome.status == "ok") != bool(outcome.reason), body
    assert not (strict and outcome.repairs), body


_HDT_STRINGS = [
    b"http://a.example/b",
    b"_:b1",
    b'"a"',
    b'"a b"@en-GB',
    b'"1"^^<urn:T>',
    b'"\xed\xa0\x80"',
    b'"1"^^<>',
]
_decoder = cache(BlockDecoder)


@cache
def _graph_as(syntax):
    return SYNTAXES[syntax](TRIPLES)


# Of the time.
SHARES = {
    scanner: 10,
    canonical: 3,
    records: 2,
    bzip2: 2,
    fast_path: 4,
    json_arrays: 2,
    schema: 3,
    arrays.sort: 3,
    arrays.holders: 1,
    arrays.hashes: 0.5,
    arrays.columns: 0.5,
    hdt: 2,
    reader: 2,
    filters: 0.5,
    plain: 0.5,
}
