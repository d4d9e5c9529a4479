"""What the report says of the inside of a distribution, as attachments of its page."""

from collections import Counter, defaultdict
from collections.abc import Sized
from itertools import count
from typing import Any

import numpy as np

from idol.model.schema import Schema
from idol.model.statistics import Partitions
from idol.model.term_table import TermColumn, TermTable
from idol.publish.report.encoding import NumberRows
from idol.publish.topics.partitions import vocabulary_of
from idol.scan.arrays import number_distinct, scramble
from idol.scan.canonical import iri_hash

_PARTITIONS = ("predicates", "classes", "languages", "datatypes", "subject_fqdns", "object_fqdns")


def terms(partitions: Partitions) -> dict[str, Sized]:
    vocabularies = Counter[str]()
    for term, size in (*partitions.predicates.items(), *partitions.classes.items()):
        vocabularies[vocabulary_of(term)] += size
    lists: dict[str, Sized] = {name: list(getattr(partitions, name).items()) for name in _PARTITIONS}
    return lists | {"vocabularies": vocabularies.most_common()}


def schema_lists(schema: Schema) -> dict[str, Sized]:
    """Rows name their terms by their places in other lists, to save room."""
    places: defaultdict[str, int] = defaultdict(count().__next__)
    patterns, cardinalities = (_renumbered(it, places) for it in (schema.patterns, schema.cardinalities))
    # As text, since a number in JavaScript does not hold 64 bits.
    hashes = [(name, f"{iri_hash(name):x}") for name in schema.cardinalities.instances_by_class()]
    outlinks, terms = schema.outlinks.numbers, schema.outlinks.terms
    predicates = TermColumn(terms, outlinks[:, 0]).only_used()
    # A host is listed once for each of its URI spaces.
    hosts = np.full(len(terms), len(terms))
    hosts[outlinks[:, 2]] = outlinks[:, 1]
    spaces = np.argsort(hosts, kind="stable")[: np.count_nonzero(hosts < len(terms))]
    target = np.zeros(len(terms), np.int64)
    target[spaces] = np.arange(len(spaces))
    return {
        "patterns": patterns,
        "cardinalities": cardinalities,
        "schema_terms": list(places),
        "class_hashes": hashes,
        "subclass_of": [(f"{below:x}", f"{above:x}") for below, above in schema.subclass_of],
        "outlinks": NumberRows(np.stack([target[outlinks[:, 2]], predicates.places, outlinks[:, 3]], axis=1)),
        "outlink_hosts": [terms[fqdn] for fqdn in hosts[spaces].tolist()],
        "outlink_predicates": predicates.terms,
    }


def _renumbered(table: TermTable[Any], places: defaultdict[str, int]) -> Sized:
    """Its rows, with each term's number in `places`, which takes new terms in order of appearance."""
    numbers = table.numbers.copy()
    named = numbers[:, : table.named].ravel()
    distinct, firsts = number_distinct(scramble(named.view(np.uint64)))
    renumbered = np.array([places[table.terms[term]] for term in named[firsts].tolist()], np.int64)
    numbers[:, : table.named] = renumbered[distinct].reshape(-1, table.named)
    return NumberRows(numbers)
