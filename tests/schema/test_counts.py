import json
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idol.model.schema import Schema
from idol.scan.schema import SchemaPass
from idol.scan.schema_section import decode_schema
from idol.schema.merge import add_up
from tests.schema.oracle import TYPE, expected_schema

IRIS = [
    "<http://a.org/1>",
    "<http://a.org/2>",
    "<https://A.org:8/3>",
    "<http://b.org>",
    "<http://b.org/C>",
    "<urn:x:D>",
]
NODES = [*IRIS, "_:x", "_:y"]
LITERALS = [
    '"1"',
    '"2"',
    '"1"@en',
    '"1"@de',
    '"1"@en--ltr',
    '"1"^^<http://b.org/C>',
    "<<( _:x <urn:p> <urn:o> )>>",
]
LINES = st.builds(
    "{} {} {} .\n".format,
    st.sampled_from(NODES),
    st.sampled_from([str(TYPE), "<urn:p>", "<urn:q>"]),
    st.sampled_from(NODES + LITERALS),
)


def tables(schema):
    return list(schema.patterns), list(schema.cardinalities), list(schema.outlinks.by_fqdn())


def random_lines(count, seed=1):
    generator = random.Random(seed)

    def node():
        return generator.choice(["<http://h{}.org/{}>", "_:b{}x{}"]).format(
            generator.randrange(3), generator.randrange(200)
        )

    def line():
        if generator.random() < 0.1:
            return f"{node()} {TYPE} <urn:class:{generator.randrange(5)}> .\n"
        value = node() if generator.random() < 0.6 else f'"{generator.randrange(3)}"'
        return f"{node()} <urn:p{generator.randrange(4)}> {value} .\n"

    return [line() for _ in range(count)]


@settings(max_examples=120)
@given(st.lists(LINES, min_size=1, max_size=60))
def test_small_graphs_with_repeats_in_any_order(schema_of, lines):
    assert tables(schema_of(lines)) == expected_schema("".join(lines))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_scan_that_spills_counts_the_same(schema_of, threads):
    lines = random_lines(12_000)
    assert tables(schema_of(lines, threads=threads, memory=400_000)) == expected_schema("".join(lines))


def test_a_subject_too_large_for_memory_is_counted_in_pieces(schema_of, monkeypatch):
    large, count = [], SchemaPass._count_large_subject
    monkeypatch.setattr(SchemaPass, "_count_large_subject", lambda *it: large.append(it) or count(*it))
    lines = random_lines(2000)
    lines += [f"<http://h0.org/0> <urn:p0> <http://h{n % 3}.org/{n % 4000}> .\n" for n in range(20_000)]
    lines += [f"<http://h0.org/0> {TYPE} <urn:class:{n % 2}> .\n" for n in range(50)]
    random.Random(2).shuffle(lines)
    assert tables(schema_of(lines, memory=400_000)) == expected_schema("".join(lines))
    assert len(large) == 1


def test_more_predicates_than_a_signature_holds(schema_of):
    lines = [f"<http://a.org/s{n % 7}> <urn:p{n}> <http://b.org/s{n % 5}> .\n" for n in range(2500)]
    assert tables(schema_of(lines)) == expected_schema("".join(lines))


def test_a_cut_keeps_the_largest_rows_and_says_how_many_there_were(schema_of):
    lines = random_lines(3000)
    whole, cut = schema_of(lines), schema_of(lines, schema_rows=7, outlink_rows=2, memory=100_000)
    assert not whole.capped
    for name, kept in (("patterns", 7), ("cardinalities", 7), ("outlinks", 2)):
        rows = getattr(whole, name)
        assert list(getattr(cut, name)) == sorted(sorted(rows, key=lambda row: -row.triples)[:kept])
        assert cut.capped[name] == len(rows)


def test_past_the_limit_of_counters_or_of_combinations_there_is_no_schema(schema_of):
    assert schema_of(random_lines(3000), schema_counters=100) == Schema(too_large=True)
    many_classes = [f"<urn:s> {TYPE} <urn:class:{n}> .\n" for n in range(20_000)]
    assert not schema_of(many_classes).too_large
    assert schema_of([*many_classes, "<urn:s> <urn:p> <urn:s> .\n"]) == Schema(too_large=True)


def test_a_lean_scan_has_none(schema_of):
    assert schema_of(random_lines(10), lean=True) is None


def test_a_uri_space_begins_every_object_of_its_outlinks(schema_of):
    objects = [
        "http://b.org/1",
        "http://b.org/2",
        "https://b.org/1",
        "http://c.org/1",
        "http://c.org#2",
        "urn:x:1",
    ]
    schema = schema_of([f"<http://a.org/s> <urn:p> <{each}> .\n" for each in objects])
    assert [row[1:] for row in schema.outlinks] == [
        ("b.org", "http://b.org/", 2),
        ("b.org", "https://b.org/", 1),
        ("c.org", "http://c.org", 2),
        ("urn:", "urn:", 1),
    ]


def test_files_with_no_node_in_common_add_up_to_their_union(schema_of):
    first = random_lines(300)
    second = [line.replace(".org/", ".org/x").replace("_:", "_:x") for line in random_lines(40, seed=3)]
    assert tables(add_up([schema_of(first), schema_of(second)])) == expected_schema("".join(first + second))


def test_a_scan_whose_schema_is_json_with_lists_still_opens(schema_of):
    schema = schema_of(
        [f"<http://a.org/s> {TYPE} <urn:C> .\n", "<http://a.org/s> <urn:p> <http://b.org/o> .\n"]
    )
    stored = {
        "patterns": list(schema.patterns),
        "cardinalities": list(schema.cardinalities),
        "outlinks": {
            "predicates": ["urn:p"],
            "targets": [["b.org", "http://b.org/"]],
            "predicate": [0],
            "target": [0],
            "triples": [1],
        },
        "subjects_by_predicate": schema.subjects_by_predicate,
    }
    assert len(schema.patterns) == 2
    assert decode_schema(zlib.compress(json.dumps(stored).encode())) == schema
