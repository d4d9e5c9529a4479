"""The rows that the scanner writes. Sorting them removes duplicates and groups them by FQDN.

| table    | group          | hash           | tag                      | value                        |
|----------|----------------|----------------|--------------------------|------------------------------|
| triples  | subject's FQDN | fingerprint    | signature and form       | if ground, its object's hash |
| terms    | term's FQDN    | term's hash    | detail and role          | a link's bundle, or else 0   |
| subjects | 0              | subject's hash | signature and SubjectTag | its object's hash            |

A link's *detail* is its predicate's number. See idol.scan.vocabulary for signatures. The table of triples
also takes the fingerprints of components and of loose spellings, which have a KeyTag.

A *bundle* encodes links with the same object and predicate. An odd value is one link's fingerprint. An even
value covers all the links to a hub: their checksum, with twice their count in the low COUNT_BITS.
"""

from collections.abc import Sequence
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Hashes, Indexes

ROW = np.dtype([("hash", "u8"), ("value", "u8"), ("group", "u4"), ("tag", "u4")])
# A triple with blank nodes: the hashes of its one or two nodes, and its own hash without their labels.
# A triple term can hold more, so its triple becomes a node, with a row for each blank node in it.
BLANK_ROW = np.dtype([("nodes", "u8", 2), ("label", "u8"), ("group", "u4"), ("flags", "u4")])

Rows = NDArray[np.void]


class TermGroup(IntEnum):
    """The groups of terms that have no FQDN. FQDNs are numbered from FIRST_FQDN."""

    BLANK = 0
    LITERAL = 1
    NESTED = 2
    FIRST_FQDN = 3


class ObjectKind(IntEnum):
    """The kind of a triple's object. CLASS is the IRI object of rdf:type, and NESTED is a triple term."""

    IRI = 0
    CLASS = 1
    BLANK = 2
    LITERAL = 3
    NESTED = 4


class Role(IntEnum):
    """A term's position. INNER is a blank node in a triple term; LINK is an object that may be a link."""

    SUBJECT = 0
    OBJECT = 1
    LINK = 2
    INNER = 3


class Form(IntEnum):
    """The low FORM_BITS of a triple's tag. RESPELLED is a ground triple whose loose spelling is another."""

    BLANK = 0
    GROUND = 1
    RESPELLED = 2
    KEY = 3


class KeyTag(IntEnum):
    """The tags of the form KEY. LOOSE sorts after any other row with the same fingerprint."""

    COMPONENT = 0b011
    # It is a loose triple only if a LOOSE row says so.
    EXACT_COMPONENT = 0b111
    LOOSE = 2**32 - 1


class SubjectTag(IntFlag):
    """The high bits of a tag in the table of subjects."""

    OUTLINK = 2**30
    NOT_CLASS = 2**31


class BlankFlag(IntFlag):
    """Which spellings a blank row belongs to, and whether it counts as a triple."""

    EXACT = 1
    LOOSE = 2
    IS_TRIPLE = 4


class OnDuplicate(IntEnum):
    """What sorting does with rows whose group, hash and tag are equal."""

    KEEP_ONE = 0
    ADD_VALUES = 1
    BUNDLE = 2
    # For rows of one group. They are ordered by hash alone.
    KEEP_ALL = 3


ROLE_BITS = 2
FORM_BITS = 2
COUNT_BITS = 40
# Above this many links with one object and predicate, they are merged into one row (a hub). That bounds the
# number of rows with the same hash.
MAX_SINGLE_LINKS = 4000


def links_in(bundles: Hashes) -> Indexes:
    """Return the number of links that each bundle stands for."""
    numbers = bundles.view(np.int64)
    return np.where(numbers & 1, 1, (numbers & 2**COUNT_BITS - 1) >> 1)


def rows_of(hashes: Hashes, values: NDArray[np.integer], tags: NDArray[np.integer] | int = 0) -> Rows:
    """All in group 0."""
    rows = np.zeros(len(hashes), ROW)
    rows["hash"], rows["value"], rows["tag"] = hashes, values, tags
    return rows


def join_rows(pieces: Sequence[Rows]) -> Rows:
    # Concatenate as bytes, because numpy copies structured arrays field by field.
    return np.concatenate([piece.view(np.uint8) for piece in pieces]).view(ROW)
