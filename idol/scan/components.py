"""The components of a distribution: its triples with blank nodes, as far as those nodes connect them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from idol.errors import IdolError
from idol.scan._blank_graph import BlankGraph, incidence_rows
from idol.scan.arrays import lengths_of_runs, number_distinct, starts_of_runs
from idol.scan.canonical import NO_FQDN, fqdn_key
from idol.scan.rows import BLANK_ROW, ROW, BlankFlag, KeyTag, OnDuplicate, Rows, TermGroup
from idol.scan.sorter import Sorter
from idol.scan.spool import SharedSpool
from idol.scan.vocabulary import Vocabulary

Numbers = NDArray[np.uint32]

_MOST_NODES = 2**32 - 1
_POSITION = np.dtype(np.uint64)


class BlankTriples:
    """Gathers blank rows from any thread, and then hashes their components within `memory` bytes."""

    def __init__(self, vocabulary: Vocabulary, key: str, *, memory: int, batch_rows: int) -> None:
        self._vocabulary = vocabulary
        self._salt = xxh3_64_intdigest(key.encode(errors="replace"))
        self._memory = memory
        self._batch_rows = batch_rows
        self._spool = SharedSpool(memory // 16)
        self._is_respelled = False

    def add(self, data: bytes) -> None:
        if data:
            self._spool.add(data)
            if not (np.frombuffer(data, BLANK_ROW)["flags"] & BlankFlag.EXACT.value).all():
                self._is_respelled = True

    def close(self) -> None:
        self._spool.close()

    def add_fingerprints(self, triples: Sorter) -> tuple[int, int]:
        """Add those of every component. Return the number of components, and of undecided ones."""
        if not self._spool.size:
            return 0, 0
        if self._is_respelled:
            self._add_fingerprints(triples, BlankFlag.LOOSE, KeyTag.LOOSE)
        tag = KeyTag.EXACT_COMPONENT if self._is_respelled else KeyTag.COMPONENT
        counts = self._add_fingerprints(triples, BlankFlag.EXACT, tag)
        self.close()
        return counts

    def _add_fingerprints(self, triples: Sorter, spelling: BlankFlag, tag: KeyTag) -> tuple[int, int]:
        groups, fqdns = self._fqdn_numbers()
        with self._numbering(spelling) as (aliases, count):
            graph = self._hashed_graph(self._numbered(spelling, aliases), count, fqdns)
        for rows in graph.fingerprints(
            groups, tag, min(self._batch_rows, self._spool.size // BLANK_ROW.itemsize)
        ):
            triples.add(rows)
        return graph.components, graph.undecided

    def _hashed_graph(
        self, batches: Iterator[tuple[Rows, Numbers]], count: int, fqdns: Numbers
    ) -> BlankGraph:
        with closing(self._sorter(self._memory // 4)) as incidences:
            for rows, nodes in batches:
                incidences.add(incidence_rows(rows.view(np.uint8), nodes, fqdns))
            graph = BlankGraph(count, self._memory // 2)
            ranges = incidences.key_ranges(self._batch_rows)
            for key_range in ranges:
                graph.add(incidences.merged(key_range))
            if graph.fold():
                for key_range in ranges:
                    graph.add_to_cores(incidences.merged(key_range))
                incidences.close()
                graph.hash_cores(self._salt)
        return graph

    def _fqdn_numbers(self) -> tuple[Numbers, Numbers]:
        """The group of each number, and the number of each group. The least FQDN has the greatest number."""
        none = self._vocabulary.group_named(NO_FQDN, fqdn_key(NO_FQDN))
        named = sorted(self._vocabulary.groups.items(), reverse=True)
        groups = np.array([none, *(group for _, group in named)], np.uint32)
        numbers = np.zeros(TermGroup.FIRST_FQDN + len(named), np.uint32)
        numbers[groups[1:]] = np.arange(1, len(groups))
        return groups, numbers

    @contextmanager
    def _numbering(self, spelling: BlankFlag) -> Iterator[tuple[Sorter, int]]:
        """Each batch numbers its nodes anew, in order of appearance, which keeps neighbours close in memory.

        Give the aliases (rows from a node's later numbers to its first), and a bound on the numbers.
        """
        with closing(self._sorter(self._memory // 16)) as aliases:
            count = 2 * self._spool.size // BLANK_ROW.itemsize
            if count > 2 * self._batch_rows:
                count = self._find_aliases(spelling, aliases)
            yield aliases, count

    def _find_aliases(self, spelling: BlankFlag, aliases: Sorter) -> int:
        count = 0
        with closing(self._sorter(self._memory // 4)) as numbered:
            for batch in self._batches(spelling):
                hashes = batch["nodes"].ravel()
                hashes = hashes[number_distinct(hashes)[1]]
                if count + len(hashes) > _MOST_NODES:
                    raise IdolError(f"a distribution may have at most {_MOST_NODES:,} blank nodes")
                rows = np.zeros(len(hashes), ROW)
                rows["hash"], rows["tag"] = hashes, np.arange(count + 1, count + 1 + len(hashes))
                numbered.add(rows)
                count += len(hashes)
            for key_range in numbered.key_ranges(self._batch_rows):
                rows = numbered.merged(key_range)
                starts = starts_of_runs(rows["hash"])
                firsts = rows["tag"][starts].repeat(lengths_of_runs(starts, len(rows)))
                later = np.flatnonzero(firsts != rows["tag"])
                found = np.zeros(len(later), ROW)
                found["hash"], found["value"] = rows["tag"][later], firsts[later]
                aliases.add(found)
        return count

    def _numbered(self, spelling: BlankFlag, aliases: Sorter) -> Iterator[tuple[Rows, Numbers]]:
        """Each batch, with the numbers of the two nodes of each row."""
        start = 1
        for batch in self._batches(spelling):
            local, firsts = number_distinct(batch["nodes"].ravel())
            stop = start + len(firsts)
            numbers = np.arange(start, stop, dtype=np.uint32)
            known = aliases.merged(((0, start), (0, stop)))
            numbers[known["hash"] - start] = known["value"]
            yield batch, numbers.take(local)
            start = stop

    def _batches(self, spelling: BlankFlag) -> Iterator[Rows]:
        for data in self._spool.pieces(self._batch_rows * BLANK_ROW.itemsize):
            rows = np.frombuffer(data, BLANK_ROW)
            if self._is_respelled:
                rows = rows.compress(rows["flags"] & spelling.value != 0)
            if len(rows):
                yield rows

    def _sorter(self, memory: int) -> Sorter:
        return Sorter(self._vocabulary, memory=memory, on_duplicate=OnDuplicate.KEEP_ONE)


class PlacedBlankTriples(BlankTriples):
    """Also knows the position of each triple's text, and so which triples make up the distinct components."""

    def __init__(self, key: str, *, memory: int, batch_rows: int) -> None:
        super().__init__(Vocabulary(), key, memory=memory, batch_rows=batch_rows)
        self._positions = SharedSpool(memory // 64)
        # Known once `fingerprints` has ended.
        self.distinct_triples = self.undecided = 0

    def add_placed(self, rows: bytes, positions: bytes) -> None:
        self.add(rows)
        self._positions.add(positions)

    def close(self) -> None:
        super().close()
        self._positions.close()

    def fingerprints(self) -> Iterator[Rows]:
        """For one copy of each distinct component: a row for each triple, with its position as the value.

        The fingerprints are a scan's. The tag is the same throughout a component, unless that is huge.
        """
        if not self._spool.size:
            return
        fqdns = np.zeros(1, np.uint32)
        with closing(self._sorter(self._memory // 8)) as triples:
            with self._numbering(BlankFlag.EXACT) as (aliases, count):
                graph = self._hashed_graph(self._numbered(BlankFlag.EXACT, aliases), count, fqdns)
                pieces = self._positions.pieces(self._batch_rows * _POSITION.itemsize)
                for (rows, nodes), piece in zip(
                    self._numbered(BlankFlag.EXACT, aliases), pieces, strict=True
                ):
                    incidences = incidence_rows(rows.view(np.uint8), nodes, fqdns)
                    incidences["value"] = np.frombuffer(piece, _POSITION)
                    triples.add(incidences.compress(rows["flags"] & BlankFlag.IS_TRIPLE.value != 0))
            self.close()
            self.undecided = graph.undecided
            self._choose_copies(graph, count)
            for distinct in map(triples.merged, triples.key_ranges(self._batch_rows)):
                self.distinct_triples += len(distinct)
                yield graph.fingerprints_of(distinct)

    def _choose_copies(self, graph: BlankGraph, count: int) -> None:
        with closing(self._sorter(self._memory // 8)) as roots:
            for first in range(1, count + 1, self._batch_rows):
                roots.add(graph.roots(first, min(first + self._batch_rows, count + 1)))
            for key_range in roots.key_ranges(self._batch_rows):
                graph.choose(roots.merged(key_range))
