"""What one bucket adds to the links between distributions, and between datasets."""

import numpy as np

from idol.model.overlap import Level
from idol.overlap.buckets import Bucket
from idol.overlap.grouping import Grouping, grouping_of
from idol.overlap.link_join import BucketLinks, join_links
from idol.overlap.pairs import add_up, counts_of, make_rows, write_pairs
from idol.overlap.per_group import write_per_group
from idol.overlap.results import LINK_LEVELS
from idol.overlap.stretch import Stretch
from idol.scan.rows import spread
from idol.steps import Context
from idol.store.sections import SectionWriter, write_sections


def tally_links(context: Context, stretch: Stretch, bucket: Bucket) -> None:
    blobs, roster = stretch.blobs, stretch.roster
    if blobs.exists(bucket.sets_blob):
        links = BucketLinks.load(blobs, roster, bucket.sets_blob)
    else:
        links = join_links(stretch, bucket)
        links.save(blobs, roster, bucket.sets_blob)
        context.count("link_buckets_joined", 1)
    with write_sections(blobs, bucket.tally_blob) as writer:
        for level in LINK_LEVELS:
            _write_level(writer, grouping_of(roster, level), links, context.settings.overlap.crowd)


def _write_level(writer: SectionWriter, grouping: Grouping, links: BucketLinks, crowd: int) -> None:
    origins = grouping.paired_groups(grouping.members_per_group(links.origins))
    targets = grouping.paired_groups(grouping.members_per_group(links.targets))
    sizes = origins.sizes[links.origin]
    firsts = origins.members[spread(origins.starts[links.origin], sizes)]
    rows = np.repeat(np.arange(len(sizes)), sizes)
    labels: np.ndarray | int = 0
    if grouping.level is Level.DATASET:
        # What one distribution of a dataset describes is no link from another.
        away = ~targets.have(links.target[rows], firsts)
        firsts, rows = firsts[away], rows[away]
        labels = links.predicates[links.predicate[rows]]
    claims = add_up([make_rows(firsts, links.target[rows], links.count[rows], labels)], len(grouping))
    dangling = links.targets.sizes[claims["tag"]] == 0
    counts = counts_of(claims)
    write_per_group(writer, f"{grouping.level}.own", claims["group"], counts * ~dangling, counts * dangling)
    write_pairs(writer, grouping.level, claims.compress(~dangling), targets, len(grouping), crowd)
