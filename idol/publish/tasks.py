"""Cut the outputs into parts by key range. Datasets are described last, as they sum up the rest."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from idol.job import Context
from idol.model.keys import KeyRange
from idol.publish.generation import Draft
from idol.publish.part import open_part
from idol.publish.publication import WrittenPart
from idol.publish.walk import DatasetCounts, walk_datasets, walk_distributions, walk_listings, walk_tables
from idol.store.store import Table
from idol.store.tables import DATASETS, DISTRIBUTIONS, LISTINGS

Section = Literal["datasets", "listings", "distributions", "tables"]

# In the order of the outputs: the table of each section, and how many of its records make a part.
SECTIONS: dict[Section, tuple[Table[Any], int]] = {
    "datasets": (DATASETS, 200),
    "listings": (LISTINGS, 1000),
    "distributions": (DISTRIBUTIONS, 100),
    # The long tables of distributions, apart from the rest so that a few large ones keep two workers busy.
    "tables": (DISTRIBUTIONS, 100),
}
_WALKS = {"listings": walk_listings, "distributions": walk_distributions, "tables": walk_tables}


@dataclass(frozen=True, slots=True)
class PartTask:
    draft: Draft
    section: Section
    number: int
    keys: KeyRange
    # The first key of each range of datasets.
    dataset_starts: list[str]

    @property
    def name(self) -> str:
        return f"{list(SECTIONS).index(self.section) + 1}-{self.number:08}"


class ForDatasets(NamedTuple):
    """The task for a range of datasets, or what another task has counted for them."""

    number: int
    value: PartTask | DatasetCounts


def plan_parts(context: Context, draft: Draft) -> Iterator[PartTask | ForDatasets]:
    store = draft.view(context).store
    ranges = {section: list(store[table].ranges(size)) for section, (table, size) in SECTIONS.items()}
    starts = [keys.start for keys in ranges["datasets"]]
    for section in ("distributions", "tables", "listings", "datasets"):
        for number, keys in enumerate(ranges[section]):
            if section == "datasets":
                yield ForDatasets(number, PartTask(draft, section, number, keys, []))
            else:
                yield PartTask(draft, section, number, keys, starts)


def describe_range(context: Context, task: PartTask) -> Iterator[WrittenPart | ForDatasets]:
    with open_part(task.draft.view(context), task.draft, task.name) as part:
        counts = _WALKS[task.section](part, task.keys)
    yield part.written()
    by_range: defaultdict[int, DatasetCounts] = defaultdict(dict)
    for key, tally in counts.items():
        by_range[bisect_right(task.dataset_starts, key) - 1][key] = tally
    yield from map(ForDatasets._make, by_range.items())


def describe_datasets(
    context: Context, group: tuple[int, Iterable[PartTask | DatasetCounts]]
) -> Iterator[WrittenPart]:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for value in group[1]:
        if isinstance(value, PartTask):
            task = value
        else:
            for key, tally in value.items():
                totals[key].update(tally)
    with open_part(task.draft.view(context), task.draft, task.name) as part:
        walk_datasets(part, task.keys, totals)
    yield part.written()
