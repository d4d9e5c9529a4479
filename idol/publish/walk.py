"""Make the entries of a range of the catalogue, and hand each to every topic."""

from collections import Counter, defaultdict

from idol.model.catalogue import lineage
from idol.model.keys import CHILD, KeyRange, child_key
from idol.publish.entries import (
    FOR_DATASETS,
    Content,
    DatasetEntry,
    DistributionEntry,
    ListingEntry,
    OutputEntry,
    Results,
)
from idol.publish.monitoring.distributions import DistributionMonitor
from idol.publish.part import WHOLE, OutputPart
from idol.publish.report.pages import DatasetPages, DistributionPages
from idol.publish.tables import DATASETS_CSV, DISTRIBUTIONS_CSV, CsvFile
from idol.publish.topics import COLUMNS, TOPICS
from idol.store.tables import DATASETS, DISTRIBUTIONS, LISTINGS, with_ancestors

# By dataset key.
DatasetCounts = dict[str, Counter[str]]
# Entries with the same sources and datasets count together.
_Tallies = defaultdict[tuple[tuple[str, ...], tuple[str, ...]], Counter[str]]


def walk_distributions(part: OutputPart, keys: KeyRange) -> DatasetCounts:
    distributions = dict(part.store[DISTRIBUTIONS].items(keys))
    results = Results(part, distributions)
    monitor = DistributionMonitor(part, keys, distributions)
    pages = DistributionPages(part, keys, distributions.values(), monitor)
    tallies: _Tallies = defaultdict(Counter)
    listings = part.store[LISTINGS].get_many(key for each in distributions.values() for key in each.listings)
    datasets = with_ancestors(part.store, {key for each in distributions.values() for key in each.datasets})
    for key, distribution in distributions.items():
        entry = DistributionEntry(
            part=part,
            key=key,
            node=part.names.of("content", key),
            results=results,
            tally=tallies[distribution.sources, distribution.datasets],
            content=Content(distribution, results),
            listings=listings,
            datasets=datasets,
        )
        for topic in TOPICS:
            if topic.distribution:
                topic.distribution(entry)
        monitor.add(entry)
        pages.add(entry)
        _add_row(entry, DISTRIBUTIONS_CSV)
    monitor.finish()
    pages.shard.write(part)
    return _credit(part, tallies)


def walk_tables(part: OutputPart, keys: KeyRange) -> DatasetCounts:
    distributions = dict(part.store[DISTRIBUTIONS].items(keys))
    results = Results(part, distributions)
    for distribution in distributions.values():
        content = Content(distribution, results)
        for topic in TOPICS:
            if topic.tables:
                topic.tables(part, content)
    for topic in TOPICS:
        if topic.distribution_range and part.analysed:
            topic.distribution_range(part, keys)
    return {}


def walk_listings(part: OutputPart, keys: KeyRange) -> DatasetCounts:
    listings = dict(part.store[LISTINGS].items(keys))
    datasets = part.store[DATASETS].get_many({_owner(key) for key in listings})
    distributions = part.store[DISTRIBUTIONS].get_many({each.distribution for each in listings.values()})
    results, of_distributions = Results(part, listings), Results(part, distributions)
    tallies: _Tallies = defaultdict(Counter)
    for key, listing in listings.items():
        dataset = datasets[_owner(key)]
        entry = ListingEntry(
            part=part,
            key=key,
            node=part.names.of("distribution", key),
            results=results,
            tally=tallies[(dataset.source,), (dataset.key,)],
            listing=listing,
            dataset=dataset,
            content=Content(distributions[listing.distribution], of_distributions),
        )
        for topic in TOPICS:
            if topic.listing:
                topic.listing(entry)
    return _credit(part, tallies)


def walk_datasets(part: OutputPart, keys: KeyRange, totals: DatasetCounts) -> None:
    datasets = dict(part.store[DATASETS].items(keys))
    results = Results(part, datasets)
    pages = DatasetPages()
    tallies: _Tallies = defaultdict(Counter)
    for key, dataset in datasets.items():
        entry = DatasetEntry(
            part=part,
            key=key,
            node=part.names.of("dataset", key),
            results=results,
            tally=tallies[(dataset.source,), ()],
            dataset=dataset,
            totals=totals.get(key, Counter()),
        )
        for topic in TOPICS:
            if topic.dataset:
                topic.dataset(entry)
        pages.add(entry)
        _add_row(entry, DATASETS_CSV)
    pages.shard.write(part)
    for topic in TOPICS:
        if topic.dataset_range and part.analysed:
            topic.dataset_range(part, keys)
    _credit(part, tallies)


def _add_row(entry: OutputEntry, file: CsvFile) -> None:
    entry.part.add_row(file, [entry.row.pop(column, None) for column in COLUMNS[file]])
    assert not entry.row, f"no topic declares the columns {list(entry.row)} of {file.name}"


def _credit(part: OutputPart, tallies: _Tallies) -> DatasetCounts:
    """Add what entries counted to the whole and their sources. Returns what it adds to their datasets."""
    known = with_ancestors(part.store, {key for _, datasets in tallies for key in datasets})
    parents = {key: each.parent_key for key, each in known.items() if each.parent_key in known}
    of_datasets: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (sources, datasets), tally in tallies.items():
        general = {name: count for name, count in tally.items() if not name.startswith(FOR_DATASETS)}
        for scope in (WHOLE, *sources):
            part.tallies[scope].update(general)
        for key in {key for own in datasets for key in lineage(own, parents.get)}:
            of_datasets[key].update(tally)
    return {key: +tally for key, tally in of_datasets.items()}


def _owner(key: str) -> str:
    """The key of the dataset of which `key` is a child."""
    return child_key(*key.split(CHILD, 3)[:3])
