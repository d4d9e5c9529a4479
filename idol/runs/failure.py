"""Carry an error that is meant for the user from a worker to the launcher.

Runners pass on only the text of a traceback, wrapped in their own, so the message rides in that text.
"""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from idol.errors import ConfigError, IdolError, StoreError

_KINDS = (ConfigError, StoreError, IdolError)
_MARK = re.compile(r"<idol:(\w+):([0-9a-f]*)>")
# Faults of the machine, which are no bugs of ours wherever they are raised.
_MACHINE_FAULTS = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EACCES,
    errno.EMFILE,
    errno.EIO,
)


@contextmanager
def machine_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _MACHINE_FAULTS:
            raise
        place = f"{error.filename}: " if error.filename else ""
        raise IdolError(f"{place}{error.strerror}") from error


@contextmanager
def marking_errors() -> Iterator[None]:
    try:
        with machine_faults():
            yield
    except IdolError as error:
        kind = next(kind for kind in _KINDS if isinstance(error, kind))
        message = str(error).encode(errors="backslashreplace")
        raise RuntimeError(f"<idol:{kind.__name__}:{message.hex()}>") from error


def marked_error(text: str) -> IdolError | None:
    if not (match := _MARK.search(text)):
        return None
    kind = next((kind for kind in _KINDS if kind.__name__ == match[1]), IdolError)
    return kind(bytes.fromhex(match[2]).decode())
