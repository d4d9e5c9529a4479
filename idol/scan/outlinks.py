"""Turn the counts of outlinks, by predicate and detail number, into Outlinks."""

import numpy as np

from idol.model.schema import Outlinks
from idol.model.term_table import TermColumn
from idol.scan.arrays import number_distinct, pair_hashes, places_of_largest, sum_by
from idol.scan.rows import Rows, TermGroup
from idol.scan.vocabulary import Vocabulary


def name_outlinks(counts: Rows, vocabulary: Vocabulary, most: int) -> tuple[Outlinks, int]:
    """The rows with the most triples, and the number of all.

    A detail is an origin, with or without a slash. The URI space has the slash if all the objects have it.
    """
    if not len(counts):
        return Outlinks(), 0
    details = TermColumn([text for _, text in vocabulary.detail_texts], counts["detail"].astype(np.int64))
    groups = vocabulary.signatures().object_group[np.bincount(details.places).nonzero()]
    spaces, detail = details.only_used()
    fqdns = list(map(list(vocabulary.groups).__getitem__, (groups - TermGroup.FIRST_FQDN).tolist()))
    terms = sorted({*vocabulary.predicates, *fqdns, *spaces})
    place_of = dict(zip(terms, range(len(terms)), strict=True)).__getitem__
    predicate_places, fqdn_places, space_places = (
        np.fromiter(map(place_of, names), np.int64) for names in (vocabulary.predicates, fqdns, spaces)
    )
    origins: dict[str, int] = {}
    origin_numbers = np.array([origins.setdefault(it.removesuffix("/"), len(origins)) for it in spaces])

    predicate = predicate_places.take(counts["predicate"])
    row, firsts = number_distinct(pair_hashes(predicate, origin_numbers.take(detail)))
    predicate, fqdn = predicate.take(firsts), fqdn_places.take(detail.take(firsts))
    triples, space = sum_by(row, counts["triples"]), np.full(len(firsts), len(terms))
    np.minimum.at(space, row, space_places.take(detail))

    # The ranks of the URI spaces, in order of FQDN, make one key of the two.
    ranks = np.zeros(len(terms), np.int64)
    ranks[space_places[np.lexsort((space_places, fqdn_places))]] = np.arange(len(spaces))
    kept = np.argsort(predicate << 32 | ranks.take(space))
    kept = kept.take(places_of_largest(triples.take(kept), most))
    return Outlinks.of_columns(terms, *(it.take(kept) for it in (predicate, fqdn, space, triples))), len(
        firsts
    )
