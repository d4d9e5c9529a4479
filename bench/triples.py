"""DBpedia-like triples. A triple is a function of its number, so equal numbers make duplicates."""

import random
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idol.scan.arrays import Indexes, scramble

TRIPLES_PER_SUBJECT = 9
_SYLLABLES = [onset + rest for onset in "bklmrstv" for rest in ("a", "en", "i", "or", "u")]
_RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_XSD = "http://www.w3.org/2001/XMLSchema#"


def lines(numbers: Indexes, universe: int, hosts: int = 1, *, blank_nodes: bool = False) -> bytes:
    """About 140 bytes each. Links point at the subjects of the first `universe` triples."""
    subjects = numbers // TRIPLES_PER_SUBJECT
    kind = _uniform(numbers, 1)
    targets = (_uniform(numbers, 2) ** 3 * (universe // TRIPLES_PER_SUBJECT)).astype(np.int64)
    text = _join(_pick(_phrases(), numbers, 3), " ", _digits(numbers))
    objects = pc.choose(
        np.searchsorted([0.1, 0.5, 0.55, 0.8], kind),
        _join("<http://dbpedia.org/ontology/", _pick(_names(), numbers, 4, among=400, skew=4), ">"),
        _resource(targets, hosts),
        _join("<http://www.", _pick(_words(), numbers, 5, skew=4), ".org/page/", _digits(numbers), ">"),
        _join('"', text, '"@', _pick(pa.array(["en", "de", "fr", "pt"]), numbers, 6, skew=3)),
        _join('"', _digits(numbers % 100_003), f'"^^<{_XSD}integer>'),
    )
    properties = _join("<http://dbpedia.org/ontology/", _pick(_words(), numbers, 7, among=600, skew=4), ">")
    nodes = _resource(subjects, hosts)
    if blank_nodes:
        nodes, objects = _with_blank_nodes(numbers, nodes, objects)
    joined = _join(nodes, " ", pc.if_else(kind <= 0.1, _RDF_TYPE, properties), " ", objects, " .\n")
    return joined.buffers()[2].to_pybytes()[: pc.sum(pc.binary_length(joined)).as_py()]


def _with_blank_nodes(numbers: Indexes, subjects: pa.Array, objects: pa.Array) -> tuple[pa.Array, pa.Array]:
    """A subject's last three triples become a star or a chain of blank nodes; one in twenty, a cycle."""
    owners, place = np.divmod(numbers, TRIPLES_PER_SUBJECT)
    first, second, third = (place == TRIPLES_PER_SUBJECT - back for back in (3, 2, 1))
    outer, inner = _join("_:a", _digits(owners)), _join("_:b", _digits(owners))
    is_chain, is_cycle = owners % 2 == 1, owners % 20 == 1
    return (
        pc.if_else(third & is_chain, inner, pc.if_else(second | third, outer, subjects)),
        pc.if_else(second & is_chain, inner, pc.if_else(first | third & is_cycle, outer, objects)),
    )


def _resource(subjects: Indexes, hosts: int) -> pa.Array:
    host = "dbpedia.org" if hosts == 1 else _join("site", _digits(subjects % hosts), ".example")
    return _join("<http://", host, "/resource/", _pick(_names(), subjects, 8), "_", _digits(subjects), ">")


def _uniform(numbers: Indexes, salt: int) -> np.ndarray:
    return scramble(numbers.astype(np.uint64) * np.uint64(16) + np.uint64(salt)) / 2.0**64 % 1


def _pick(table: pa.Array, numbers: Indexes, salt: int, *, among: int = 0, skew: int = 1) -> pa.Array:
    return table.take((_uniform(numbers, salt) ** skew * (among or len(table))).astype(np.int64))


def _digits(numbers: Indexes) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


@cache
def _words() -> pa.Array:
    rng = random.Random(1)
    return pa.array(["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 5))) for _ in range(5000)])


@cache
def _names() -> pa.Array:
    """One in twenty is not ASCII."""
    return pa.array(
        [word.title() + "é" * (number % 20 == 19) for number, word in enumerate(_words().to_pylist())]
    )


@cache
def _phrases() -> pa.Array:
    """One in five has an escape or is not ASCII; a quarter of those are not in canonical form."""
    rng = random.Random(2)
    endings = [""] * 16 + [' \\"quoted\\"\\n', " 東京都", " São Tomé", " caf\\u00E9"]
    words = _words().to_pylist()
    return pa.array(
        [" ".join(rng.choices(words, k=rng.randint(1, 7))) + rng.choice(endings) for _ in range(5000)]
    )
