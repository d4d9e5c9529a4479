"""What the latest publishing came to."""

from dataclasses import dataclass
from typing import Any

from idol.errors import StoreError
from idol.store.store import Store, Table


@dataclass(frozen=True, kw_only=True, slots=True)
class Publication:
    # What summary.json holds.
    summary: dict[str, Any]
    # Why the run counts as failed; empty when it does not.
    failure: str
    # The output folder, or its subfolder "failed" when a good run's outputs were left in place.
    folder: str
    files: tuple[str, ...]


PUBLICATIONS = Table("publications", Publication)
LATEST = "latest"
REPORT = "report/index.html"


def publication(store: Store) -> Publication:
    latest = store[PUBLICATIONS].get(LATEST)
    if latest is None:
        raise StoreError("nothing has been published from this store: run `idol publish`")
    return latest
