"""An external merge sort for rows."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO

import numpy as np

from idol.scan._sort import lower_bound, merge_runs, sort_rows
from idol.scan.rows import ROW, OnDuplicate, Rows, join_rows
from idol.scan.vocabulary import Vocabulary

_FENCE_STEP = 512

# A (group, hash), or None for the very start or end.
Bound = tuple[int, int] | None
KeyRange = tuple[Bound, Bound]


@dataclass(frozen=True, slots=True)
class _Run:
    length: int
    # Every _FENCE_STEP-th row, to locate a key range without reading the run.
    fences: Rows
    read: Callable[[int, int], Rows]


class Sorter:
    """Sorts each batch into a run as it arrives, then merges the runs one key range at a time.

    Any thread may add or merge. Runs beyond `memory` bytes are spilled to a temporary file.
    """

    def __init__(self, vocabulary: Vocabulary, *, memory: int, on_duplicate: OnDuplicate) -> None:
        self._ranks = vocabulary.ranks
        self._memory = memory
        self._on_duplicate = on_duplicate
        self._runs: list[_Run] = []
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, rows: Rows) -> None:
        """Sorts `rows` in place, and keeps them."""
        if not len(rows):
            return
        run = sort_rows(rows, self._ranks(), self._on_duplicate)
        with self._lock:
            if run.nbytes <= self._memory:
                self._memory -= run.nbytes
                # A view keeps its whole buffer alive, so copy one that uses little of it.
                read = _slicer(join_rows([run]) if run.nbytes < 0.8 * _buffer_bytes(run) else run)
            else:
                read = self._spill(run)
            self._runs.append(_Run(len(run), run[::_FENCE_STEP].copy(), read))

    def key_ranges(self, rows: int) -> list[KeyRange]:
        """Split the keys into ranges of about `rows` rows. Rows of one group and hash stay together."""
        if sum(run.length for run in self._runs) <= rows:
            return [(None, None)] if self._runs else []
        fences = np.concatenate([run.fences for run in self._runs])
        order = np.lexsort((fences["hash"], self._ranks()[fences["group"]]))
        # Each run is over-read by up to one fence step on each side, so use larger ranges for many runs.
        step = max(rows // _FENCE_STEP, min(len(self._runs), 8 * rows // _FENCE_STEP), 1)
        cuts = fences[order[step::step]]
        bounds = dict.fromkeys(zip(cuts["group"].tolist(), cuts["hash"].tolist(), strict=True))
        return list(pairwise([None, *bounds, None]))

    def merged(self, key_range: KeyRange) -> Rows:
        parts = [part for part in self.parts(key_range) if len(part)]
        if len(parts) <= 1:
            return parts[0] if parts else np.empty(0, ROW)
        groups = {part["group"][end] for part in parts for end in (0, -1)}
        # Where all rows are kept, the sort moves those of one hash together, which is faster still.
        if len(groups) == 1 and self._on_duplicate is not OnDuplicate.KEEP_ALL:
            return merge_runs(parts, self._on_duplicate)
        return sort_rows(join_rows(parts), self._ranks(), self._on_duplicate)

    def parts(self, key_range: KeyRange) -> Iterator[Rows]:
        """The rows of the range, from one run at a time."""
        return (self._part(run, key_range) for run in self._runs)

    def estimate(self, key_range: KeyRange) -> int:
        """About how many rows the range has, without reading any."""
        spans = (self._find(run.fences, key_range) for run in self._runs)
        return _FENCE_STEP * sum(last - first for first, last in spans)

    def close(self) -> None:
        self._runs.clear()
        if self._file is not None:
            self._file.close()

    def _part(self, run: _Run, key_range: KeyRange) -> Rows:
        first, last = self._find(run.fences, key_range)
        rows = run.read(max(first - 1, 0) * _FENCE_STEP, min(last * _FENCE_STEP, run.length))
        return rows[slice(*self._find(rows, key_range))]

    def _find(self, rows: Rows, key_range: KeyRange) -> tuple[int, int]:
        start, stop = key_range
        ranks = self._ranks()
        return (
            lower_bound(rows, ranks, *start) if start else 0,
            lower_bound(rows, ranks, *stop) if stop else len(rows),
        )

    def _spill(self, run: Rows) -> Callable[[int, int], Rows]:
        self._file = self._file or _temporary_file()
        descriptor, offset = self._file.fileno(), self._file.tell()
        self._file.write(run.view(np.uint8).data)
        self._file.flush()

        def read(start: int, stop: int) -> Rows:
            size = ROW.itemsize
            return np.frombuffer(os.pread(descriptor, (stop - start) * size, offset + start * size), ROW)

        return read


def _temporary_file() -> IO[bytes]:
    return tempfile.TemporaryFile(prefix="idol-")


def _buffer_bytes(rows: Rows) -> int:
    return rows.base.nbytes if isinstance(rows.base, np.ndarray) else rows.nbytes


def _slicer(rows: Rows) -> Callable[[int, int], Rows]:
    return lambda start, stop: rows[start:stop]
