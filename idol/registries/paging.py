"""Paging by offset, safe against servers that ignore it or never end."""

from collections.abc import Callable, Iterator
from itertools import count

import xxhash

from idol.errors import IdolError
from idol.registries.base import Entry, RegistryError
from idol.registries.visit import Visit

# The entries from an offset on, with None for each record that could not be read.
Page = Callable[[int], Iterator[Entry | None]]


def paged(visit: Visit, page: Page) -> Iterator[Entry]:
    """Advances by the records received, since sites cap their pages, and ends at an empty page."""
    offset = 0
    seen: set[int] = set()
    for number in count(1):
        start, ids = offset, 0
        try:
            for entry in page(start):
                offset += 1
                if entry:
                    ids += xxhash.xxh3_64_intdigest(entry.dataset.id.encode())
                    yield entry
        except IdolError as error:
            raise RegistryError(f"page {number}: {error}" if start else str(error)) from error
        if offset == start:
            return
        if ids in seen or (visit.expected is not None and start > 2 * visit.expected):
            if visit.expected is not None and start >= visit.expected:
                # Whether all have come is told by their count.
                return
            raise RegistryError(f"page {number} repeats an earlier page: the server ignores the offset")
        if ids:
            seen.add(ids)
        elif visit.expected is None:
            raise RegistryError(f"page {number} holds no dataset that can be read")


def page_size(visit: Visit, most: int) -> int:
    """No more than a trial run needs: one dataset over its cap shows that there are more."""
    trial = visit.settings.max_datasets
    return min(visit.settings.page_size, most, trial + 1 if trial else most)
