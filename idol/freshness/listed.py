"""What the registries say about when distributions change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from idol.freshness.dates import trusted
from idol.freshness.frequency import declared_period
from idol.freshness.results import IMPORTED
from idol.model.catalogue import Dataset, Distribution, Listing
from idol.model.keys import CHILD, child_key
from idol.store.store import Store
from idol.store.tables import DATASETS, LISTINGS


@dataclass(frozen=True, kw_only=True, slots=True)
class Listed:
    """All listings of one distribution together, with only the dates that can be trusted."""

    issued: datetime | None = None
    modified: datetime | None = None
    versions: tuple[datetime, ...] = ()
    # Days between updates, as declared.
    period: float | None = None
    # A listing has a modification date of its own, and one has a date that cannot be trusted.
    dated: bool = False
    distrusted: bool = False
    uploaded: bool = False


def portals_of(distribution: Distribution) -> list[str]:
    """The keys of the repositories that list it."""
    return sorted({child_key(*dataset.split(CHILD)[:2]) for dataset in distribution.datasets})


def read_listed(store: Store, distributions: Sequence[Distribution], now: datetime) -> dict[str, Listed]:
    listings = store[LISTINGS].get_many(key for each in distributions for key in each.listings)
    imported = store[IMPORTED].get_many(each.key for each in distributions)
    datasets = _with_ancestors(store, {key for each in distributions for key in each.datasets})
    return {
        each.key: _combine(
            [listings[key] for key in each.listings if key in listings],
            [datasets[key] for key in each.datasets if key in datasets],
            datasets,
            imported.get(each.key, ()),
            now,
        )
        for each in distributions
    }


def _with_ancestors(store: Store, keys: set[str]) -> dict[str, Dataset]:
    datasets: dict[str, Dataset] = {}
    while found := store[DATASETS].get_many(keys):
        datasets |= found
        keys = {key for each in found.values() if (key := each.parent_key) and key not in datasets}
    return datasets


def _combine(
    listings: list[Listing],
    datasets: list[Dataset],
    ancestors: Mapping[str, Dataset],
    imported: Sequence[datetime],
    now: datetime,
) -> Listed:
    def believed(dates: Iterable[datetime | None]) -> list[datetime]:
        return [date for date in dates if date and trusted(date, now)]

    # A dataset's dates also move when its description or another of its files does, so they only fill gaps.
    issued = believed(each.issued for each in listings) or believed(each.issued for each in datasets)
    modified = believed(each.modified for each in listings) or believed(each.modified for each in datasets)
    periods = (declared_period(_frequency(each, ancestors)) for each in datasets)
    return Listed(
        issued=min(issued, default=None),
        modified=max(modified, default=None),
        versions=tuple(sorted(set(believed(chain(imported, *(each.versions for each in listings)))))),
        period=min(filter(None, periods), default=None),
        dated=any(trusted(each.modified, now) for each in listings),
        distrusted=any(each.modified and not trusted(each.modified, now) for each in listings),
        uploaded=any(each.uploaded for each in listings),
    )


def _frequency(dataset: Dataset, ancestors: Mapping[str, Dataset]) -> str:
    """A subset that declares nothing inherits. A registry's parents may form a ring."""
    passed = set()
    while not dataset.frequency and (key := dataset.parent_key) in ancestors and key not in passed:
        passed.add(key)
        dataset = ancestors[key or ""]
    return dataset.frequency
