"""How the report's data is spelled."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from idol.publish.text import rounded

# As in text.py, but never across the end of a JSON string.
_CREDENTIALS = re.compile(rb'://(?:[^/?# "\\:]|\\.)*:(?:[^/?# "\\]|\\.)*@')
_NUMBERS = (int, float)


def encode(value: object) -> bytes:
    """JSON without passwords. Text from outside must be a value in it, never a key."""
    data = msgspec.json.encode(value)
    return _CREDENTIALS.sub(b"://", data) if b"@" in data else data


def filled(record: Mapping[str, Any]) -> dict[str, Any]:
    """Without what is unknown, and with the digits that the other outputs have."""
    return {
        name: rounded(value) if type(value) is float else value
        for name, value in record.items()
        if value or isinstance(value, _NUMBERS)
    }
