"""The paper's table 2, an overview of the sources, and table 3, the sizes of distributions."""

from bisect import bisect_right
from collections import Counter
from typing import Any

from idol.model.catalogue import Repository
from idol.model.overlap import Level
from idol.overlap.results import OVERLAPS, overlap_totals
from idol.publish.entries import DatasetEntry, DistributionEntry, RunEntry, SourceEntry, Topic
from idol.publish.text import share

_SIZE_BOUNDS = (10**4, 10**6, 10**8, 10**9)
_SIZE_LABELS = ("<10k", "10k-1M", "1M-100M", "100M-1B", ">=1B")


def _distribution(entry: DistributionEntry) -> None:
    content = entry.content
    if content.is_rdf:
        entry.tally["rdf"] += 1
        entry.tally["accessible"] += bool(content.reading and content.reading.accessible)
    if content.counts.triples:
        entry.tally[f"size {_SIZE_LABELS[bisect_right(_SIZE_BOUNDS, content.counts.triples)]}"] += 1


def _dataset(entry: DatasetEntry) -> None:
    entry.tally["subsets" if entry.dataset.parent else "datasets"] += 1


def _run(entry: RunEntry) -> None:
    rows = [_source_row(source) for source in entry.sources]
    repositories = [each for source in entry.sources for each in source.repositories]
    # Of two records of one URL the reached one comes last, and so stays.
    once = {each.url: each for each in sorted(repositories, key=lambda each: each.reached)}
    distinct = overlap_totals(entry.part.store).distinct_ground_triples if entry.part.analysed else 0
    distinct_total = _row(list(once.values()), entry.totals, distinct)
    entry.summary |= {
        "datasets": entry.totals["datasets"],
        "table_2": {
            "sources": rows,
            "total": {column: sum(row[column] for row in rows) for column in distinct_total},
            # Datasets have no URL by which to count them once.
            "distinct_total": distinct_total | {"datasets": None, "subsets": None},
        },
        "table_3": bins("size", _SIZE_LABELS, entry.totals),
    }


def _source_row(source: SourceEntry) -> dict[str, Any]:
    overlap = source.get(OVERLAPS[Level.SOURCE])
    return {"source": source.key} | _row(
        source.repositories, source.totals, overlap.distinct if overlap else 0
    )


def _row(repositories: list[Repository], totals: Counter[str], distinct: int) -> dict[str, int]:
    # A list of portals is no repository, unless it is all that could be tried.
    counted = [each for each in repositories if not (each.is_list and each.reached)]
    return {
        "repositories_reached": sum(each.reached for each in counted),
        "repositories": len(counted),
        "datasets": totals["datasets"],
        "subsets": totals["subsets"],
        "distributions": totals["rdf"],
        "accessible": totals["accessible"],
        "triples": totals["triples"],
        "ground_triples": totals["ground_triples"],
        "distinct_ground_triples": distinct,
        "blank_nodes": totals["blank_nodes"],
        "nt_bytes": totals["nt_bytes"],
        "filter_bytes": totals["filter_bytes"],
    }


def bins(name: str, labels: tuple[str, ...], totals: Counter[str]) -> list[dict[str, Any]]:
    """The rows of a histogram of distributions that was tallied as "NAME LABEL"."""
    counts = {label: totals[f"{name} {label}"] for label in labels}
    whole = sum(counts.values())
    return [{name: label, "distributions": n, "share": share(n, whole)} for label, n in counts.items()]


TOPIC = Topic(distribution=_distribution, dataset=_dataset, run=_run)
