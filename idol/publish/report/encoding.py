"""Encode the report's data as JSON."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from idol.model.term_table import Numbers
from idol.publish._columns import interleaved
from idol.publish.text import rounded

# The pattern of text.py, changed so that it never matches past the end of a JSON string.
_CREDENTIALS = re.compile(rb'://(?:[^/?# "\\:]|\\.)*:(?:[^/?# "\\]|\\.)*@')
_NUMBERS = (int, float)


@dataclass(frozen=True, slots=True)
class NumberRows:
    """A long list of rows of counts, which `encode` writes without making a Python object of each."""

    numbers: Numbers

    def __len__(self) -> int:
        return len(self.numbers)


def encode(value: object) -> bytes:
    """JSON with passwords removed. Untrusted text may appear only in values, never in keys."""
    if isinstance(value, NumberRows):
        cells = [piece for column in value.numbers.T for piece in (",", column)]
        return b"[%b]" % interleaved([",[", *cells[1:], "]"])[1:]
    data = msgspec.json.encode(value)
    return _CREDENTIALS.sub(b"://", data) if b"@" in data else data


def filled(record: Mapping[str, Any]) -> dict[str, Any]:
    """Drop empty values, and round floats as the other outputs do."""
    return {
        name: rounded(value) if type(value) is float else value
        for name, value in record.items()
        if value or isinstance(value, _NUMBERS)
    }
