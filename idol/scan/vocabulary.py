"""Interns the FQDNs, predicates and triple signatures that the threads of a scan meet.

A *signature* is what the statistics need of a triple apart from its subject: its predicate, and its object's
*detail* (the kind of object, with its origin, class, language or datatype).

It is packed as `predicate << DETAIL_BITS | detail`. The few that do not fit in 29 bits go into an overflow
table, and are numbered `OVERFLOW_FLAG | index`.
"""

import threading
from array import array
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Hashes, Indexes
from idol.scan.canonical import fqdn_key, fqdn_of
from idol.scan.rows import ObjectKind, TermGroup

DETAIL_BITS = 18
OVERFLOW_FLAG = 2**29

_GROUP_OF_KIND: dict[int, int] = {
    ObjectKind.BLANK: TermGroup.BLANK,
    ObjectKind.LITERAL: TermGroup.LITERAL,
    ObjectKind.NESTED: TermGroup.NESTED,
}


@dataclass(frozen=True, slots=True)
class Signatures:
    """What signature numbers stand for, once the scanners have finished."""

    overflow: Indexes
    # Indexed by detail number.
    kind: NDArray[np.uint8]
    object_group: NDArray[np.uint32]


class Vocabulary:
    """Numbers are assigned in order of arrival, which varies with threading, so none may reach an output."""

    def __init__(self) -> None:
        self.groups: dict[str, int] = {}
        self.predicates: dict[str, int] = {}
        # Detail numbers by (kind, text). The text is an IRI's origin, a class, "@language" or "^^<datatype>".
        self.detail_texts: dict[tuple[int, str], int] = {}
        # Overflow indexes by `predicate << 32 | detail`. Scanners add to it under the GIL.
        self.overflow_signatures: dict[int, int] = {}
        self._keys = array("Q", range(TermGroup.FIRST_FQDN))
        self._detail_kinds = array("B")
        self._detail_groups = array("I")
        self._ranks = np.empty(0, np.uint32)
        self.lock = threading.RLock()

    def group_of(self, iri: bytes) -> int:
        _, fqdn, key = _decoded_iri(iri)
        with self.lock:
            return self.group_named(fqdn, key)

    def group_named(self, fqdn: str, key: int) -> int:
        """The caller holds the lock, if any other thread may be adding."""
        if (group := self.groups.get(fqdn)) is None:
            group = self.groups[fqdn] = len(self._keys)
            self._keys.append(key)
        return group

    def predicate_of(self, iri: bytes) -> int:
        with self.lock:
            return self.predicates.setdefault(iri.decode(), len(self.predicates))

    def detail_of(self, kind: int, text: bytes) -> tuple[int, int]:
        """The detail's number, and the group of its objects."""
        with self.lock:
            if (group := _GROUP_OF_KIND.get(kind)) is None:
                decoded, fqdn, key = _decoded_iri(text)
                group = self.group_named(fqdn, key)
            else:
                decoded = text.decode()
            unused = len(self._detail_kinds)
            number = self.detail_texts.setdefault((kind, decoded), unused)
            if number == unused:
                self._detail_kinds.append(kind)
                self._detail_groups.append(group)
            return number, group

    def signatures(self) -> Signatures:
        overflow = np.fromiter(self.overflow_signatures, np.int64, len(self.overflow_signatures))
        return Signatures(
            overflow, np.array(self._detail_kinds, np.uint8), np.array(self._detail_groups, np.uint32)
        )

    def keys(self) -> Hashes:
        """The FQDN key of each group."""
        with self.lock:
            return np.array(self._keys, np.uint64)

    def ranks(self) -> NDArray[np.uint32]:
        """Each group's rank by key. Adding groups does not change the relative order of the others."""
        with self.lock:
            if len(self._ranks) < len(self._keys):
                self._ranks = np.empty(len(self._keys), np.uint32)
                self._ranks[np.argsort(self.keys())] = np.arange(len(self._keys))
            return self._ranks


@lru_cache(maxsize=2**13)
def _decoded_iri(iri: bytes) -> tuple[str, str, int]:
    """With its FQDN and that one's key. The distributions of a harvest repeat the same hosts and classes."""
    text = iri.decode()
    return text, (fqdn := fqdn_of(text)), fqdn_key(fqdn)
