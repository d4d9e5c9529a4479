"""The stored results of the overlap steps."""

from collections.abc import Iterator
from functools import lru_cache

from idol.model.keys import EVERY_KEY, KeyRange
from idol.model.links import IncomingLinks, Links
from idol.model.overlap import Level, Overlap, OverlapTotals, Pair, Partner
from idol.store.store import Store, Table

# By distribution key, dataset key or source name.
OVERLAPS = {level: Table(f"overlap_{level}", Overlap) for level in Level}
# The last listed partner of those whose list was cut.
LAST_PARTNERS = {level: Table(f"last_partner_{level}", Partner) for level in Level}
TOTALS = Table("overlap_totals", OverlapTotals)

LINK_LEVELS = (Level.DISTRIBUTION, Level.DATASET)
LINKS = {level: Table(f"links_{level}", Links) for level in LINK_LEVELS}
INCOMING_LINKS = {level: Table(f"incoming_links_{level}", IncomingLinks) for level in LINK_LEVELS}


def overlap_totals(store: Store) -> OverlapTotals:
    return store[TOTALS].get("all") or OverlapTotals()


def kept_pairs(store: Store, level: Level, keys: KeyRange = EVERY_KEY) -> Iterator[Pair]:
    """Each pair that either side lists. Over ranges that cover all keys, each comes once."""
    last_partner = lru_cache(maxsize=2**16)(store[LAST_PARTNERS[level]].get)
    for key, overlap in store[OVERLAPS[level]].items(keys):
        for partner in sorted(overlap.partners, key=lambda partner: partner.key):
            if key < partner.key:
                yield Pair(
                    key, partner.key, partner.shared, overlap.distinct, partner.distinct, partner.relation
                )
            elif (last := last_partner(partner.key)) and (-partner.shared, key) > (-last.shared, last.key):
                relation = partner.relation.inverse
                yield Pair(partner.key, key, partner.shared, partner.distinct, overlap.distinct, relation)
