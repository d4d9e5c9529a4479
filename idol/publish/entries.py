"""What a topic is handed: one thing to describe, with its node in the dump and its row in a table."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from rdflib import URIRef

from idol.model.catalogue import Dataset, Distribution, Listing, Repository
from idol.model.keys import KeyRange
from idol.model.reading import Reading, Status, status_of
from idol.model.schema import Schema
from idol.model.statistics import Counts, Partitions
from idol.publish.part import OutputPart
from idol.publish.tables import Cell, CsvFile
from idol.publish.triples import Statement, Value
from idol.scan.blob import open_scan
from idol.store.store import Table
from idol.store.tables import READINGS

T = TypeVar("T")

# A count whose name begins so is added only to datasets, and not to sources or the whole.
FOR_DATASETS = "for datasets: "
_NO_COUNTS = Counts()


class Results:
    """The analysis of a task's keys, fetched a table at a time when first asked for."""

    def __init__(self, part: OutputPart, keys: Collection[str]) -> None:
        self.part = part
        self._keys = keys if part.analysed else ()
        self._tables: dict[str, dict[str, Any]] = {}

    def get(self, table: Table[T], key: str) -> T | None:
        if table.name not in self._tables:
            self._tables[table.name] = self.part.store[table].get_many(self._keys)
        return self._tables[table.name].get(key)


@dataclass
class Content:
    """A distribution, and what came of reading it."""

    distribution: Distribution
    results: Results

    @cached_property
    def reading(self) -> Reading | None:
        """None unless it was tried."""
        return None if self.distribution.skip_reason else self.results.get(READINGS, self.distribution.key)

    @property
    def partitions(self) -> Partitions | None:
        """None unless it has triples."""
        return self._described[0]

    @property
    def schema(self) -> Schema | None:
        """None unless it has triples, and a scan that counted the schema."""
        return self._described[1]

    @cached_property
    def _described(self) -> tuple[Partitions | None, Schema | None]:
        if self.reading is None or not self.reading.blob:
            return None, None
        with open_scan(self.results.part.store.blobs, self.reading.blob) as scan:
            return scan.partitions(), scan.schema()

    @property
    def status(self) -> Status:
        return status_of(self.distribution, self.reading)

    @property
    def reason(self) -> str:
        return self.reading.reason if self.reading else self.distribution.skip_reason

    @property
    def counts(self) -> Counts:
        return self.reading.counts if self.reading else _NO_COUNTS

    @property
    def is_rdf(self) -> bool:
        """It is said to be RDF, or was found to be."""
        return self.distribution.rdf or self.counts.triples > 0


@dataclass(kw_only=True)
class OutputEntry:
    part: OutputPart
    key: str
    node: URIRef
    results: Results
    row: dict[str, Cell] = field(default_factory=dict)
    # What is counted here is added to the `totals` of all that holds the entry, each once.
    tally: Counter[str] = field(default_factory=Counter)

    def get(self, table: Table[T]) -> T | None:
        """Its record in a table of results that has the same keys."""
        return self.results.get(table, self.key)

    def describe(self, *statements: Statement) -> None:
        self.part.triples.describe(self.node, *statements)

    def measure(self, metric: URIRef, value: Value, *statements: Statement, variant: str = "") -> None:
        self.part.triples.measure(self.node, metric, value, *statements, variant=variant)


@dataclass(kw_only=True)
class DistributionEntry(OutputEntry):
    """One URL or graph, however many list it. Its node is the content that their distributions share."""

    content: Content
    # By key, among others: its listings, their datasets and the ancestors of those.
    listings: Mapping[str, Listing]
    datasets: Mapping[str, Dataset]


@dataclass(kw_only=True)
class ListingEntry(OutputEntry):
    """One dataset's mention of a distribution."""

    listing: Listing
    dataset: Dataset
    content: Content


@dataclass(kw_only=True)
class DatasetEntry(OutputEntry):
    dataset: Dataset
    # Of its distributions and listings, with those of its subsets.
    totals: Counter[str]


@dataclass(kw_only=True)
class SourceEntry(OutputEntry):
    repositories: list[Repository]
    totals: Counter[str]


@dataclass(kw_only=True)
class RunEntry(OutputEntry):
    """The whole; its node is the catalogue."""

    sources: list[SourceEntry]
    totals: Counter[str]
    summary: dict[str, Any]


@dataclass(frozen=True, kw_only=True, slots=True)
class Topic:
    """One subject's share of the outputs. It gives the functions that it needs."""

    # Files of its own, and the columns that it adds to the rows of entries.
    files: tuple[CsvFile, ...] = ()
    columns: Mapping[CsvFile, tuple[str, ...]] = field(default_factory=dict)

    distribution: Callable[[DistributionEntry], None] | None = None
    listing: Callable[[ListingEntry], None] | None = None
    dataset: Callable[[DatasetEntry], None] | None = None
    source: Callable[[SourceEntry], None] | None = None
    run: Callable[[RunEntry], None] | None = None
    # A distribution's rows in files of the topic's own, which another task writes.
    tables: Callable[[OutputPart, Content], None] | None = None
    # Once a task, for tables of results that are read by range; not after a mere harvest.
    distribution_range: Callable[[OutputPart, KeyRange], None] | None = None
    dataset_range: Callable[[OutputPart, KeyRange], None] | None = None
