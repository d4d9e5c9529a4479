"""Numbers for the FQDNs and shapes that the threads of a scan meet."""

import sys
import threading
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from idol.scan.canonical import fqdn_key, fqdn_of
from idol.scan.rows import Group, Hashes, Kind

_GROUP_OF_KIND: dict[int, int] = {
    Kind.BLANK: Group.BLANK,
    Kind.LITERAL: Group.LITERAL,
    Kind.NESTED: Group.NESTED,
}


class Shape(NamedTuple):
    """All that the statistics need to know of a triple but its subject."""

    predicate: str
    kind: int
    # The class, or a literal's "@language" or "^^<datatype>".
    detail: str
    object_group: int
    ground: bool


class Vocabulary:
    """Numbers follow the order of arrival, which threads make arbitrary: none may reach an output."""

    def __init__(self) -> None:
        self.fqdns = [""] * Group.FIRST_FQDN
        self.shapes: dict[Shape, int] = {}
        self._groups: dict[str, int] = {}
        self._keys = array("Q", range(Group.FIRST_FQDN))
        self._ranks = np.empty(0, np.uint32)
        self._lock = threading.RLock()

    def group_of(self, iri: bytes) -> int:
        fqdn = fqdn_of(iri.decode())
        with self._lock:
            if fqdn not in self._groups:
                self._groups[fqdn] = len(self.fqdns)
                self.fqdns.append(fqdn)
                self._keys.append(fqdn_key(fqdn))
            return self._groups[fqdn]

    def shape_of(self, predicate: bytes, kind: int, detail: bytes, ground: bool) -> tuple[int, int]:
        """The shape's number, and the group of its objects."""
        group = _GROUP_OF_KIND[kind] if kind in _GROUP_OF_KIND else self.group_of(detail)
        kept_detail = "" if kind == Kind.IRI else detail.decode()
        shape = Shape(sys.intern(predicate.decode()), kind, kept_detail, group, ground)
        with self._lock:
            return self.shapes.setdefault(shape, len(self.shapes)), group

    def keys(self) -> Hashes:
        """The FQDN key of each group."""
        with self._lock:
            return np.array(self._keys, np.uint64)

    def ranks(self) -> NDArray[np.uint32]:
        """Each group's place by key. Groups that come later leave the order of the others as it is."""
        with self._lock:
            if len(self._ranks) < len(self._keys):
                self._ranks = np.empty(len(self._keys), np.uint32)
                self._ranks[np.argsort(self.keys())] = np.arange(len(self._keys))
            return self._ranks
