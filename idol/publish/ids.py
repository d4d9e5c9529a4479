"""The ids that end each row. They follow from the columns that name something, so no topic writes them.

An id is the last step of that thing's IRI in the dump. Unlike `graph` it is never empty, so it can be joined.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from idol.model.keys import child_key, distribution_key
from idol.publish.iris import token
from idol.publish.tables import Cell, CsvFile

_SIDES = ("", "_a", "_b", "_from", "_to")
_DATASET = ("source", "repository", "dataset")
# The columns that name a thing, and how they make its key. The first that a table has gives its `id`.
_NAMES: dict[tuple[str, ...], Callable[..., str]] = {
    ("url", "graph"): distribution_key,
    _DATASET: child_key,
    ("source", "repository"): child_key,
    ("source",): child_key,
}


class IdColumn(NamedTuple):
    name: str
    # Of the columns that it is made from.
    positions: tuple[int, ...]
    key_of: Callable[..., str]

    def of_row(self, cells: Sequence[Cell]) -> str:
        return token(self.key_of(*(cells[position] for position in self.positions)))

    def of_rows(self, first: Sequence[Cell], columns: Sequence[Any]) -> str | list[str]:
        """For rows that all start with the cells `first`: one id if that is all it takes, or else a list."""
        if max(self.positions) < len(first):
            return self.of_row(first)
        rows = len(columns[0])
        whole: list[Any] = [*([cell] * rows for cell in first), *columns]
        return list(map(token, map(self.key_of, *(whole[position] for position in self.positions))))


@cache
def id_columns(file: CsvFile) -> tuple[IdColumn, ...]:
    """A table about something else, such as publishers, lists an `id` of its own."""
    return tuple(each for side in _SIDES for each in _of_side(file, side) if each.name not in file.columns)


def _of_side(file: CsvFile, side: str) -> Iterator[IdColumn]:
    def column(name: str, names: tuple[str, ...]) -> IdColumn:
        return IdColumn(name + side, tuple(file.columns.index(each + side) for each in names), _NAMES[names])

    named = [names for names in _NAMES if all(each + side in file.columns for each in names)]
    if named:
        yield column("id", named[0])
    if _DATASET in named[1:]:
        yield column("dataset_id", _DATASET)
