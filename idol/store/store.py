"""Typed tables over any backend."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

import msgspec

from idol.model.keys import EVERY_KEY, KeyRange
from idol.store.backend import Blobs, Records

T = TypeVar("T")

_PAGE = 500


class Table(Generic[T]):
    """The name and record type of a table. A field added later needs a default, for older records."""

    def __init__(self, name: str, record_type: type[T]) -> None:
        self.name = name
        self.decode = msgspec.json.Decoder(record_type).decode


class OpenTable(Generic[T]):
    def __init__(self, records: Records, table: Table[T]) -> None:
        self._records = records
        self._name = table.name
        self._decode = table.decode

    def get(self, key: str) -> T | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, T]:
        return {
            key: self._decode(value)
            for page in _pages(keys)
            for key, value in self._records.get(self._name, page).items()
        }

    def put(self, key: str, record: T) -> None:
        self.put_many([(key, record)])

    def put_many(self, items: Iterable[tuple[str, T]]) -> None:
        for page in _pages((key, msgspec.json.encode(record)) for key, record in items):
            self._records.put(self._name, page)

    def delete(self, keys: Iterable[str]) -> None:
        for page in _pages(keys):
            self._records.delete(self._name, page)

    def clear(self, keys: KeyRange = EVERY_KEY) -> None:
        self._records.clear(self._name, keys)

    def count(self, keys: KeyRange = EVERY_KEY) -> int:
        return self._records.count(self._name, keys)

    def items(self, keys: KeyRange = EVERY_KEY) -> Iterator[tuple[str, T]]:
        """In key order, a page at a time, so the table may be written meanwhile."""
        while True:
            page = self._records.page(self._name, keys, _PAGE)
            yield from ((key, self._decode(value)) for key, value in page)
            if len(page) < _PAGE:
                return
            keys = _after(page[-1][0], keys)

    def values(self, keys: KeyRange = EVERY_KEY) -> Iterator[T]:
        return (record for _, record in self.items(keys))

    def keys(self, keys: KeyRange = EVERY_KEY) -> Iterator[str]:
        while True:
            page = self._records.page_of_keys(self._name, keys, _PAGE)
            yield from page
            if len(page) < _PAGE:
                return
            keys = _after(page[-1], keys)

    def ranges(self, size: int) -> Iterator[KeyRange]:
        """Cut the table into ranges of `size` records, to make tasks of. There is at least one."""
        start = ""
        for stop in islice(self.keys(), size, None, size):
            yield KeyRange(start, stop)
            start = stop
        yield KeyRange(start)


class Store:
    """`store[TABLE]` gives the records of a table, and `store.blobs` the bulk data."""

    def __init__(self, records: Records, blobs: Blobs, blobs_location: str = "") -> None:
        self.records = records
        self.blobs = blobs
        # Empty if the blobs lie with the records.
        self.blobs_location = blobs_location

    def __getitem__(self, table: Table[T]) -> OpenTable[T]:
        return OpenTable(self.records, table)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.records.close()


def _pages(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while page := list(islice(rest, _PAGE)):
        yield page


def _after(key: str, keys: KeyRange) -> KeyRange:
    return KeyRange(key + "\x01", keys.stop)
