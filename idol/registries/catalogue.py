"""From harvested entries to datasets, listings, and what each listing asks for its distribution."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from idol.model.catalogue import Access, Dataset, Listing
from idol.model.keys import CHILD, KeyRange, child_key, url_and_graph
from idol.registries.feeds import repositories
from idol.registries.filters import is_trial
from idol.registries.tables import (
    ENDPOINTS,
    FEEDS,
    GRAPHS,
    HARVESTED,
    MENTIONS,
    Feed,
    Graphs,
    Harvest,
    Harvested,
    Mention,
    latest_harvest,
)
from idol.registries.twins import twin_groups
from idol.store.store import Store
from idol.store.tables import DATASETS, LISTINGS, REPOSITORIES

_BATCH = 500
_OUTSIDE_TRIAL = "outside this trial run"


def start_catalogue(store: Store) -> None:
    """Write the repositories, and empty the tables that `catalogue_entries` fills."""
    store[REPOSITORIES].clear()
    store[REPOSITORIES].put_many((r.key, r) for r in repositories(store, latest_harvest(store)))
    store[DATASETS].clear()
    store[LISTINGS].clear()
    store[MENTIONS].clear()
    store[ENDPOINTS].clear()


def catalogue_entries(store: Store, keys: KeyRange) -> None:
    harvest = latest_harvest(store)
    records = store[HARVESTED].items(keys)
    while batch := list(islice(records, _BATCH)):
        _Batch(store, harvest).write([(key.partition(CHILD)[0], record) for key, record in batch])


class _Batch:
    def __init__(self, store: Store, harvest: Harvest) -> None:
        self._store = store
        self._harvest = harvest
        self._settings = harvest.settings
        self._datasets: dict[str, Dataset] = {}
        self._listings: dict[str, Listing] = {}
        self._mentions: dict[str, Mention] = {}
        self._endpoints: dict[str, bool] = {}

    def write(self, records: list[tuple[str, Harvested]]) -> None:
        feeds = self._store[FEEDS].get_many({id for id, _ in records})
        listed = (listing for _, record in records for listing in record.entry.listings)
        graphs = self._store[GRAPHS].get_many({each.url for each in listed if each.access is Access.ENDPOINT})
        for id, record in records:
            self._add(feeds[id], record, graphs)
        self._store[DATASETS].put_many(self._datasets.items())
        self._store[LISTINGS].put_many(self._listings.items())
        self._store[MENTIONS].put_many(self._mentions.items())
        self._store[ENDPOINTS].put_many(self._endpoints.items())

    def _add(self, feed: Feed, record: Harvested, graphs: dict[str, Graphs]) -> None:
        listings = list(self._with_graphs(_distinct(record.entry.listings), graphs))
        asks = self._asks(record, listings, graphs)
        for credit in feed.credits:
            for dataset in (*record.entry.ancestors, record.entry.dataset):
                dataset = replace(dataset, source=credit.source, repository=credit.repository)
                self._datasets[dataset.key] = dataset
            for listing in listings:
                key = listing.distribution
                self._listings[child_key(dataset.key, key)] = listing
                mention = replace(asks[key], source=credit.source, dataset=dataset.key)
                self._mentions[child_key(key, dataset.key)] = mention
        for listing in record.entry.listings:
            if listing.access is Access.ENDPOINT and self._is_asked(listing, asks):
                trusted = listing.url in record.trusted
                self._endpoints[child_key(listing.url, str(trusted))] = trusted

    def _is_asked(self, endpoint: Listing, asks: dict[str, Mention]) -> bool:
        """Whether the endpoint, or a graph that stands for it, is to be read."""
        own = (ask for key, ask in asks.items() if url_and_graph(key)[0] == endpoint.url)
        return any(not ask.skip_reason and not ask.cap_reason for ask in own)

    def _with_graphs(self, listings: Iterable[Listing], graphs: dict[str, Graphs]) -> Iterator[Listing]:
        """An endpoint whose graphs are known gives way to them."""
        for listing in listings:
            sparql = listing.access in (Access.ENDPOINT, Access.SPARQL_GRAPH)
            known = graphs.get(listing.url) if listing.access is Access.ENDPOINT else None
            if sparql and listing.registered and self._settings.endpoints == "skip":
                yield replace(listing, skip_reason="a SPARQL endpoint, and harvest.endpoints is skip")
            elif known and known.names and not listing.skip_reason:
                whole = replace(listing, access=Access.SPARQL_GRAPH, iri="", declared_triples=None)
                yield from (replace(whole, graph=name) for name in known.names)
            else:
                yield listing

    def _asks(
        self, record: Harvested, listings: list[Listing], graphs: dict[str, Graphs]
    ) -> dict[str, Mention]:
        """By distribution key; `source` and `dataset` are left to fill."""
        kept = record.harvest != self._harvest.number
        allowance = 0 if kept and is_trial(self._settings) else record.allowance
        twins: dict[str, tuple[str, tuple[str, ...]]] = {}
        capped = set()
        for index, group in enumerate(twin_groups(listings, pair=not self._settings.all_serialisations)):
            keys = [listing.distribution for listing in group]
            if allowance is not None and index >= allowance:
                capped.update(keys)
            elif len(fitting := [each.distribution for each in group if not self._oversize(each)]) > 1:
                twins |= dict.fromkeys(fitting[1:], (fitting[0], ())) | {fitting[0]: ("", tuple(fitting[1:]))}
        asks = {}
        for listing in listings:
            key = listing.distribution
            spare_of, spares = twins.get(key, ("", ()))
            asks[key] = Mention(
                source="",
                dataset="",
                access=listing.access,
                declared_format=listing.declared_format,
                declared_bytes=listing.declared_bytes,
                rdf=listing.rdf,
                trusted=listing.url in record.trusted,
                skip_reason=listing.skip_reason,
                cap_reason=_OUTSIDE_TRIAL if key in capped else self._oversize(listing),
                failure=graphs[key].failure if listing.access is Access.ENDPOINT and key in graphs else "",
                spares=spares,
                spare_of=spare_of,
                copies=listing.copies,
                copies_trusted=bool(listing.copies) and record.trusted.issuperset(listing.copies),
                held="" if kept else listing.held,
                kept=kept,
            )
        return asks

    def _oversize(self, listing: Listing) -> str:
        limit, size = self._settings.max_size, listing.declared_bytes or 0
        return f"{size:,} bytes is over harvest.max_size ({limit:,})" if 0 < limit < size else ""


def _distinct(listings: Iterable[Listing]) -> Iterable[Listing]:
    """A dataset lists a distribution once. Of several labels, one that has it read wins."""
    distinct: dict[str, Listing] = {}
    for listing in listings:
        rival = distinct.setdefault(listing.distribution, listing)
        if (not listing.skip_reason, listing.rdf) > (not rival.skip_reason, rival.rdf):
            distinct[listing.distribution] = listing
    return distinct.values()
