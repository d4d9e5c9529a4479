"""How many triples to ask for."""

_FIRST = 1_000
_SMALLEST = 10
_LARGEST = 200_000
_COMFORTABLE_BYTES = 2**24


class PageSize:
    """It doubles while replies are quick, and halves when one takes over `patience` seconds."""

    def __init__(self, patience: float) -> None:
        self.triples = _FIRST
        self._patience = patience
        self._ceiling = _LARGEST

    @property
    def is_smallest(self) -> bool:
        return self.triples <= _SMALLEST

    def succeeded(self, triples: int, size: int, seconds: float) -> None:
        # What made a page fail may have passed.
        self._ceiling = min(_LARGEST, self._ceiling + self._ceiling // 10)
        if seconds > self._patience:
            # Far into a graph the time goes on the offset, and tiny pages would only multiply it.
            self.triples = max(self.triples // 2, min(self.triples, _FIRST))
        elif seconds < self._patience / 2 and triples >= self.triples and size < _COMFORTABLE_BYTES / 2:
            self.triples = min(self.triples * 2, self._ceiling)

    def failed(self) -> None:
        self._ceiling = max(_SMALLEST, self.triples // 2)
        self.triples = max(_SMALLEST, self.triples // 4)
