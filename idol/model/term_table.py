"""Long lists of rows that name a few terms over and over, kept as numbers."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Row = TypeVar("Row", bound=tuple[Any, ...])
Numbers = NDArray[np.int64]


class TermColumn(NamedTuple):
    """Its value in row `n` is `terms[places[n]]`."""

    terms: list[str]
    places: Numbers

    def only_used(self) -> "TermColumn":
        is_used = np.bincount(self.places.ravel()) > 0
        terms = list(map(self.terms.__getitem__, np.flatnonzero(is_used).tolist()))
        return TermColumn(terms, (np.cumsum(is_used) - 1).take(self.places))


class TermTable(Generic[Row]):
    """A matrix of `numbers`, whose first `named` columns are places in the sorted `terms`."""

    # A NamedTuple.
    row_type: ClassVar[Any]
    named: ClassVar[int]

    def __init__(self, terms: Iterable[str] = (), numbers: Numbers | None = None) -> None:
        self.terms = list(terms)
        self.numbers = np.empty((0, len(self.row_type._fields)), np.int64) if numbers is None else numbers

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        rows = sorted(rows)
        places = {term: n for n, term in enumerate(sorted({it for row in rows for it in row[: cls.named]}))}
        numbers = [[*map(places.get, row[: cls.named]), *row[cls.named :]] for row in rows]
        return cls(places, np.array(numbers, np.int64)) if rows else cls()

    @classmethod
    def of_columns(cls, terms: list[str], *columns: NDArray[np.integer]) -> Self:
        """Of sorted rows. Terms that they do not name are dropped."""
        numbers = np.stack(columns, axis=1, dtype=np.int64, casting="unsafe")
        terms, numbers[:, : cls.named] = TermColumn(terms, numbers[:, : cls.named]).only_used()
        return cls(terms, numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Row]:
        return self.rows(slice(None))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TermTable) and list(self) == list(other)

    def rows(self, chosen: slice | Numbers) -> Iterator[Row]:
        term, named = self.terms.__getitem__, self.named
        return (
            self.row_type._make((*map(term, it[:named]), *it[named:])) for it in self.numbers[chosen].tolist()
        )

    def columns(self) -> list[TermColumn | Numbers]:
        return [TermColumn(self.terms, it) if n < self.named else it for n, it in enumerate(self.numbers.T)]
