"""What one bucket adds to the links between distributions, and between datasets."""

from collections.abc import Iterator, Mapping

import numpy as np

from idol.config.overlap import OverlapSettings
from idol.job import Context
from idol.links.join import BucketLinks
from idol.links.results import LINK_LEVELS
from idol.model.overlap import Level
from idol.overlap.bucket_reader import BucketRangeReader
from idol.overlap.buckets import Bucket
from idol.overlap.fqdn_index import Holdings
from idol.overlap.grouping import Grouping, grouping_of
from idol.overlap.holders import Sets
from idol.overlap.measure import Analysis, Matcher, OpenHolder
from idol.overlap.pairs import add_up, counts_of, make_rows
from idol.overlap.patch import saved_result
from idol.overlap.per_group import GroupCounts, count_per_group
from idol.overlap.tallies import TallyWriter
from idol.scan.arrays import number_distinct, pair_hashes, sum_by
from idol.scan.blob import Part, Segments
from idol.scan.rows import Rows

# The name of the count, for each dataset, of links that may be counted twice.
IN_DOUBT = "in doubt"


class LinksMatcher(Matcher):
    name = "links"
    parts = (Part.SUBJECTS, Part.LINKS)
    result = BucketLinks

    def method(self, settings: OverlapSettings) -> str:
        return "join"

    def prepare(self, holder: OpenHolder, tally: TallyWriter) -> dict[Part, Segments]:
        """Pass on the names of its predicates, so that the sums of its datasets need not open its scan."""
        datasets, scan = grouping_of(holder.index, Level.DATASET), holder.scan
        if len(datasets) > 1:
            names = zip(scan.predicate_hashes.tolist(), scan.predicates, strict=True)
            tally.name_labels(Level.DATASET, datasets.groups_of(holder.number), names)
        return {}

    def candidates(self, shard: Mapping[Part, Holdings]) -> dict[Part, Holdings]:
        """Only an FQDN that has both subjects and objects can have links."""
        subjects, objects = shard[Part.SUBJECTS], shard[Part.LINKS]
        return {
            Part.SUBJECTS: subjects[np.isin(subjects["fqdn"], objects["fqdn"])],
            Part.LINKS: objects[np.isin(objects["fqdn"], subjects["fqdn"])],
        }

    def tally(
        self, context: Context, reader: BucketRangeReader, bucket: Bucket, tally: TallyWriter
    ) -> Iterator[GroupCounts]:
        blobs, index = reader.blobs, reader.index
        if (links := saved_result(context, BucketLinks, index, bucket)) is None:
            links = BucketLinks.find(reader, bucket)
            links.save(blobs, index, bucket.sets_blob)
            context.count("link_buckets_joined", 1)
        distributions, datasets = (grouping_of(index, level) for level in LINK_LEVELS)
        max_holders = context.settings.overlap.crowd
        yield from _tally_level(tally, distributions, links, *_of_distributions(links), max_holders)
        yield from _tally_level(tally, datasets, links, *_of_datasets(links, datasets), max_holders)
        yield from _count_doubts(datasets, links)


def _of_distributions(links: BucketLinks) -> tuple[Rows, Sets]:
    """Set counts, and the sets of targets that they name."""
    # Many rows differ only in their predicate, which only the links between datasets name.
    pair, example = number_distinct(pair_hashes(links.origin, links.target))
    origins = links.origins.select(links.origin[example])
    target = links.target[example].repeat(origins.sizes)
    return make_rows(origins.members, target, sum_by(pair, links.count).repeat(origins.sizes)), links.targets


def _of_datasets(links: BucketLinks, datasets: Grouping) -> tuple[Rows, Sets]:
    is_dangling = links.targets.sizes[links.target] == 0
    rows = np.flatnonzero(is_dangling | (links.predicates != 0)[links.predicate])
    pair, example = number_distinct(pair_hashes(links.origin[rows], links.target[rows]))
    example = rows[example]
    origins = datasets.paired_groups(datasets.members_per_group(links.origins)).select(links.origin[example])
    targets = datasets.paired_groups(datasets.members_per_group(links.targets))
    pairs = origins.owners
    # What one distribution of a dataset describes is no link from another.
    away = ~targets.have(links.target[example[pairs]], origins.members)
    origins = Sets(np.bincount(pairs[away], minlength=len(example)), origins.members[away]).select(pair)
    kept = rows.repeat(origins.sizes)
    labels = links.predicates[links.predicate[kept]]
    return make_rows(origins.members, links.target[kept], links.count[kept], labels), targets


def _tally_level(
    tally: TallyWriter, grouping: Grouping, links: BucketLinks, rows: Rows, targets: Sets, max_holders: int
) -> Iterator[GroupCounts]:
    set_counts = add_up([rows], len(grouping))
    dangling = links.targets.sizes[set_counts["tag"]] == 0
    counts = counts_of(set_counts)
    yield count_per_group(grouping.level.value, set_counts["group"], counts * ~dangling, counts * dangling)
    resolved = set_counts.compress(~dangling)
    tally.write_pairs(LinksMatcher.name, grouping.level, resolved, targets, max_holders)


def _count_doubts(datasets: Grouping, links: BucketLinks) -> Iterator[GroupCounts]:
    """A hub's links may be counted twice in a dataset, unless all its distributions have the same."""
    rows = np.flatnonzero(links.at_hubs)
    if not len(rows):
        return
    holding = datasets.members_per_group(links.origins.select(links.origin[rows])).tocoo()
    targets = datasets.paired_groups(datasets.members_per_group(links.targets.select(links.target[rows])))
    in_doubt = (holding.data < datasets.sizes[holding.col]) & ~targets.have(holding.row, holding.col)
    counts = links.at_hubs[rows[holding.row]] * in_doubt
    yield count_per_group(IN_DOUBT, holding.col, counts)


LINKING = Analysis("links", (LinksMatcher(),), LINK_LEVELS)
