"""What one task adds to the outputs. It waits in the store until all parts are joined."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from idol.job import Context
from idol.model.term_table import TermColumn
from idol.publish.generation import Draft
from idol.publish.ids import id_columns
from idol.publish.iris import IriMinter
from idol.publish.publication import WrittenPart, parts_folder
from idol.publish.tables import Cell, Column, CsvFile, csv_line, csv_lines
from idol.publish.triples import Triples
from idol.store.backend import BlobSink

DUMP = "dump.nt"
# The scope of counts that belong to no one source.
WHOLE = ""

_BUFFER = 2**20


class OutputPart:
    def __init__(self, context: Context, draft: Draft, name: str, open_blobs: ExitStack) -> None:
        self.context = context
        self.store = context.store
        self.settings = context.settings
        self.name = name
        # False after a mere harvest, when the store's readings and results are not this catalogue's.
        self.analysed = draft.is_analysed
        self._folder = parts_folder(context, draft)
        self.names = IriMinter(context.settings.publish.base)
        self.triples = Triples(partial(self.write, DUMP))
        # By source name, and WHOLE.
        self.tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._open_blobs = open_blobs
        self._sinks: dict[str, BlobSink] = {}
        self._sizes: Counter[str] = Counter()
        self._buffers: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add_row(self, file: CsvFile, cells: Iterable[Cell]) -> None:
        row = list(cells)
        self.write(file.name, csv_line([*row, *(each.of_row(row) for each in id_columns(file))]))

    def add_rows(self, file: CsvFile, first: Iterable[Cell], *columns: Column) -> None:
        start = list(first)
        rest = [it if isinstance(it, TermColumn | np.ndarray) else list(it) for it in columns]
        ids = (each.of_rows(start, rest) for each in id_columns(file))
        self.write(file.name, csv_lines(start, *rest, *ids))

    def write(self, file: str, data: bytes) -> None:
        buffer = self._buffers[file]
        buffer += data
        self._sizes[file] += len(data)
        if len(buffer) > _BUFFER:
            self._flush(file)

    def flush(self) -> None:
        for file in list(self._buffers):
            self._flush(file)

    def written(self) -> WrittenPart:
        blobs = {file: self._blob_name(file) for file in self._sinks}
        return WrittenPart(name=self.name, blobs=blobs, sizes=dict(self._sizes), tallies=dict(self.tallies))

    def _blob_name(self, file: str) -> str:
        return f"{self._folder}/{self.name}.{re.sub('[_/]', '-', file)}"

    def _flush(self, file: str) -> None:
        if file not in self._sinks:
            self._sinks[file] = self._open_blobs.enter_context(self.store.blobs.create(self._blob_name(file)))
        self._sinks[file].write(memoryview(self._buffers.pop(file)))


@contextmanager
def open_part(context: Context, draft: Draft, name: str) -> Iterator[OutputPart]:
    with ExitStack() as open_blobs:
        part = OutputPart(context, draft, name, open_blobs)
        yield part
        part.flush()
