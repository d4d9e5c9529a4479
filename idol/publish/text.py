"""How values are spelled in every output."""

import re
from datetime import UTC, datetime
from functools import lru_cache

# Line breaks and tabs among them: a row is a line, and nothing that is shown can steer a terminal.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s:]*:[^/?#\s]*@")


def plain(text: str) -> str:
    """One line of text, fit to publish."""
    return without_passwords(_CONTROLS.sub(" ", text))


def without_passwords(text: str) -> str:
    return _CREDENTIALS.sub("", text) if "@" in text else text


def timestamp(time: datetime) -> str:
    utc = time.astimezone(UTC).replace(tzinfo=None)
    return f"{utc.isoformat(timespec='seconds')}Z"


def rounded(number: float) -> float:
    return float(f"{number:.6g}")


@lru_cache(maxsize=2**14)
def share(part: float, whole: float) -> float | None:
    """Rounded, but never up to the whole."""
    if not whole:
        return None
    return min(rounded(part / whole), 0.999999) if part < whole else rounded(part / whole)
