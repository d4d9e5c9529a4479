"""The CSV files: their base columns, which topics extend, and the formatting of cells."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from types import NoneType
from typing import Any

import numpy as np

from idol.model.term_table import Numbers, TermColumn
from idol.publish._columns import ColumnFormatter, interleaved
from idol.publish.text import plain, rounded, timestamp

Cell = str | int | float | bool | datetime | tuple[str, ...] | None
Column = Iterable[Cell] | TermColumn | Numbers

# Between the values of a cell that has several.
SEPARATOR = "|"
_FORMULA = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_NEEDS_QUOTES = re.compile(r'[",;]')


@dataclass(frozen=True, slots=True)
class CsvFile:
    name: str
    columns: tuple[str, ...]

    @classmethod
    def of(cls, name: str, columns: str) -> "CsvFile":
        return cls(name, tuple(columns.split()))

    @property
    def table(self) -> str:
        return self.name.removesuffix(".csv")

    @property
    def parquet_name(self) -> str:
        return f"parquet/{self.table}.parquet"


# The released columns keep these places. What topics add beyond them comes after.
DISTRIBUTIONS_CSV = CsvFile.of(
    "distributions.csv",
    """url graph sources dataset status reason format triples distinct_triples ground_triples subjects
    predicates objects classes blank_nodes unique_triples nt_bytes filter_bytes errors repairs
    last_modified freshness freshness_basis containers entities literals kept kept_since mirror_cluster
    mirrors links dangling_links linked_from capped freshness_estimator changes_per_day overdue evidence
    known_changes days_between_changes dynamic news next_check""",
)
DATASETS_CSV = CsvFile.of(
    "datasets.csv",
    """source repository dataset parent inferred title iri landing_page distributions triples ground_triples
    distinct_ground_triples unique_triples duplicate_share mirror_cluster mirrors links dangling_links
    linked_from links_in_doubt access triple_count licence information provenance faults unusable_links
    freshness freshness_coverage""",
)
REPOSITORIES_CSV = CsvFile.of("repositories.csv", "source repository kind title reached reason")


def csv_line(cells: Iterable[Cell]) -> bytes:
    return (",".join(_cells(cells)) + "\n").encode()


def csv_lines(first: Iterable[Cell], *columns: Column) -> bytes:
    """Rows that all start with the cells `first`, followed by one value from each column.

    A column that is a text has that text in every row.
    """
    pieces: list[str | list[str] | TermColumn | Numbers] = ["".join(f"{cell}," for cell in _cells(first))]
    # The columns of one table share their terms.
    terms = {id(it.terms): it.terms for it in columns if isinstance(it, TermColumn)}
    cells = {key: _cells(each) for key, each in terms.items()}
    for column in columns:
        if isinstance(column, TermColumn):
            pieces.append(TermColumn(cells[id(column.terms)], column.places))
        elif isinstance(column, str):
            pieces.append(_text(column))
        else:
            pieces.append(column if isinstance(column, np.ndarray) else _cells(column))
        pieces.append(",")
    return interleaved([*pieces[:-1], "\n"])


def without_formula_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _cell(cell: Cell) -> str:
    return _FORMATTERS.get(type(cell), _of_subclass)(cell)


_cells = ColumnFormatter(_cell).each


def _text(text: str) -> str:
    text = plain(text)
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _of_subclass(cell: Cell) -> str:
    return next(formatter for kind, formatter in _FORMATTERS.items() if isinstance(cell, kind))(cell)


_FORMATTERS: dict[type, Callable[[Any], str]] = {
    str: _text,
    bool: lambda truth: str(truth).lower(),
    int: str,
    float: lambda number: repr(rounded(number)),
    datetime: timestamp,
    tuple: lambda texts: _text(SEPARATOR.join(texts)),
    NoneType: lambda _: "",
}
