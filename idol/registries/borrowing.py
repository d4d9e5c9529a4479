"""LOD Laundromat knows no title, licence or creator. A CKAN entry with the same URL lends them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, TypeVar

from idol.model.catalogue import Dataset, Listing, Origin, Repository
from idol.model.keys import CHILD, KeyRange
from idol.store.store import Store
from idol.store.tables import DATASETS, DISTRIBUTIONS, LISTINGS, REPOSITORIES

_FIELDS = ("title", "licence", "creator")
_BATCH = 500

Record = TypeVar("Record", Dataset, Listing)


def borrow_metadata(store: Store) -> None:
    repositories = list(store[REPOSITORIES].values())
    lenders = {repository.key for repository in repositories if repository.kind == "ckan"}
    for repository in repositories:
        if lenders and repository.kind == "laundromat":
            _borrow_for(store, repository, lenders)


def _borrow_for(store: Store, repository: Repository, lenders: set[str]) -> None:
    keys = KeyRange.children_of(repository.key)
    listings = store[LISTINGS].items(keys)
    while batch := dict(islice(listings, _BATCH)):
        distributions = store[DISTRIBUTIONS].get_many(listing.distribution for listing in batch.values())
        offers = {
            key: [dataset for dataset in each.datasets if dataset.rpartition(CHILD)[0] in lenders]
            for key, each in distributions.items()
        }
        datasets = store[DATASETS].get_many({dataset for offer in offers.values() for dataset in offer})
        store[LISTINGS].put_many(
            (key, _with(listing, _first_values([datasets[dataset] for dataset in offer])))
            for key, listing in batch.items()
            if (offer := offers[listing.distribution])
        )
    for key, own in groupby(store[LISTINGS].items(keys), lambda item: item[0].rpartition(CHILD)[0]):
        if (agreed := _agreed(listing for _, listing in own)) and (dataset := store[DATASETS].get(key)):
            store[DATASETS].put(key, _with(dataset, agreed))


def _first_values(lenders: list[Dataset]) -> dict[str, str]:
    return {name: value for name in _FIELDS for each in reversed(lenders) if (value := getattr(each, name))}


def _agreed(listings: Iterable[Listing]) -> dict[str, str]:
    """An inferred dataset may gather strangers' files, so it takes only what all its listings share."""
    agreed: dict[str, str] | None = None
    for listing in listings:
        own = {name: value for name in _FIELDS if (value := getattr(listing, name))}
        agreed = own if agreed is None else dict(item for item in agreed.items() if item in own.items())
    return agreed or {}


def _with(record: Record, borrowed: dict[str, Any]) -> Record:
    return replace(record, origins=record.origins | dict.fromkeys(borrowed, Origin.BORROWED), **borrowed)
