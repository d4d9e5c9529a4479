from collections.abc import Callable, Iterable
from typing import Any

from idol.model.term_table import Numbers, TermColumn

class ColumnFormatter:
    def __init__(self, formatter: Callable[[Any], str]) -> None: ...
    def each(self, values: Iterable[object]) -> list[str]: ...

def interleaved(columns: Iterable[str | list[str] | TermColumn | Numbers]) -> bytes: ...
