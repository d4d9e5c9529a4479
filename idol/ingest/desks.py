"""Few scans at a time, each with its part of the worker's memory, behind many downloads."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from idol.ingest.delivery import Delivery
from idol.ingest.spool import Spool

_DESKS = 6
# Of those, how many may wait on a server. The others are kept for bodies that are at hand.
_STREAMING = 4
READ_AHEAD = 2**24
# Enough for the reader to judge by, where the first bytes may end the download.
_READ_AHEAD_UNLABELLED = 2**21


class Desks:
    """A slow server's body is set aside as it comes and scanned when it is whole. A large one is streamed."""

    def __init__(self, memory: int, lanes: int) -> None:
        count = max(1, min(_DESKS, lanes))
        self.memory = memory // count
        self._desks = threading.Semaphore(count)
        self._streaming = threading.Semaphore(_STREAMING)

    @contextmanager
    def take(self, delivery: Delivery, *, local: bool, unlabelled: bool) -> Iterator[Delivery]:
        limit = _READ_AHEAD_UNLABELLED if unlabelled else READ_AHEAD
        with ExitStack() as held:
            at_hand = local
            if not local and (unlabelled or (delivery.head.size or 0) <= limit):
                spool = held.enter_context(Spool())
                bodies, at_hand = spool.read_ahead(delivery.bodies, limit)
                delivery = replace(delivery, bodies=bodies, set_aside=spool.size)
            if not at_hand:
                held.enter_context(self._streaming)
            held.enter_context(self._desks)
            yield delivery
