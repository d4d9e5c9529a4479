"""What one bucket adds to the links between distributions, and between datasets."""

import numpy as np

from idol.model.overlap import Level
from idol.overlap.buckets import Bucket
from idol.overlap.grouping import Grouping, grouping_of
from idol.overlap.holders import Sets, pair_hashes
from idol.overlap.link_join import BucketLinks
from idol.overlap.pairs import add_up, counts_of, make_rows, write_pairs
from idol.overlap.per_group import write_per_group
from idol.overlap.results import LINK_LEVELS
from idol.overlap.stretch import Stretch
from idol.scan._sort import number_distinct
from idol.scan.rows import Indexes, sum_by
from idol.steps import Context
from idol.store.sections import SectionWriter, write_sections


def tally_links(context: Context, stretch: Stretch, bucket: Bucket) -> None:
    blobs, roster = stretch.blobs, stretch.roster
    if blobs.exists(bucket.sets_blob):
        links = BucketLinks.load(blobs, roster, bucket.sets_blob)
    else:
        links = BucketLinks.find(stretch, bucket)
        links.save(blobs, roster, bucket.sets_blob)
        context.count("link_buckets_joined", 1)
    # Many rows differ only in their predicate, which only the links between datasets name.
    pair, example = number_distinct(pair_hashes(links.origin, links.target))
    with write_sections(blobs, bucket.tally_blob) as writer:
        for level in LINK_LEVELS:
            grouping = grouping_of(roster, level)
            _write_level(writer, grouping, links, pair, example, context.settings.overlap.crowd)
        _write_doubts(writer, grouping_of(roster, Level.DATASET), links)


def _write_level(
    writer: SectionWriter, grouping: Grouping, links: BucketLinks, pair: Indexes, example: Indexes, crowd: int
) -> None:
    """`pair` numbers the rows by their origins and targets, and `example` has a row of each such pair."""
    origins = grouping.paired_groups(grouping.members_per_group(links.origins)).select(links.origin[example])
    targets = grouping.paired_groups(grouping.members_per_group(links.targets))
    pairs = origins.owners
    target = links.target[example[pairs]]
    if grouping.level is Level.DISTRIBUTION:
        rows = make_rows(origins.members, target, sum_by(pair, links.count)[pairs])
    else:
        # What one distribution of a dataset describes is no link from another.
        away = ~targets.have(target, origins.members)
        origins = Sets(np.bincount(pairs[away], minlength=len(example)), origins.members[away]).select(pair)
        kept = origins.owners
        rows = make_rows(
            origins.members, links.target[kept], links.count[kept], links.predicates[links.predicate[kept]]
        )
    claims = add_up([rows], len(grouping))
    dangling = links.targets.sizes[claims["tag"]] == 0
    counts = counts_of(claims)
    write_per_group(writer, f"{grouping.level}.own", claims["group"], counts * ~dangling, counts * dangling)
    write_pairs(writer, grouping.level, claims.compress(~dangling), targets, len(grouping), crowd)


def _write_doubts(writer: SectionWriter, datasets: Grouping, links: BucketLinks) -> None:
    """A hub's links may be counted twice in a dataset, unless all its distributions have the same."""
    rows = np.flatnonzero(links.at_hubs)
    if not len(rows):
        return
    holding = datasets.members_per_group(links.origins.select(links.origin[rows])).tocoo()
    targets = datasets.paired_groups(datasets.members_per_group(links.targets.select(links.target[rows])))
    in_doubt = (holding.data < datasets.sizes[holding.col]) & ~targets.have(holding.row, holding.col)
    counts = links.at_hubs[rows[holding.row]] * in_doubt
    write_per_group(writer, f"{datasets.level}.doubts", holding.col, counts)
