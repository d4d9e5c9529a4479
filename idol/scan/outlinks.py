"""Turn the counts of outlinks, by predicate and detail number, into the columns of Outlinks."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from idol.model.schema import Outlinks
from idol.scan.arrays import Indexes, places_of_largest, starts_of_runs
from idol.scan.rows import Rows
from idol.scan.vocabulary import Vocabulary

Name = TypeVar("Name", str, tuple[str, str])


def name_outlinks(counts: Rows, vocabulary: Vocabulary, most: int) -> tuple[Outlinks, int]:
    """The rows with the most triples, and the number of all.

    A detail is an origin, with or without a slash. The URI space has the slash if all the objects have it.
    """
    if not len(counts):
        return Outlinks(), 0
    texts, fqdns = list(vocabulary.detail_texts), {group: fqdn for fqdn, group in vocabulary.groups.items()}
    details, detail = _used(counts["detail"])
    groups = vocabulary.signatures().object_group[details].tolist()
    spaces = [(fqdns[group], texts[each][1]) for each, group in zip(details, groups, strict=True)]
    predicates, predicate_ranks = _ranked(list(vocabulary.predicates))
    targets, target_ranks = _ranked(spaces)
    origins, origin_ranks = _ranked([(fqdn, space.removesuffix("/")) for fqdn, space in spaces])

    predicate = predicate_ranks.take(counts["predicate"])
    keys = predicate * len(origins) + origin_ranks.take(detail)
    order = np.argsort(keys)
    starts = starts_of_runs(keys.take(order))
    triples = np.add.reduceat(counts["triples"][order], starts)
    target = np.minimum.reduceat(target_ranks.take(detail.take(order)), starts)
    predicate = predicate.take(order.take(starts))

    kept = np.argsort(predicate * len(targets) + target, kind="stable")
    kept = kept.take(places_of_largest(triples.take(kept), most))
    (named_predicates, predicate), (named_targets, target) = _used(predicate[kept]), _used(target[kept])
    names = [predicates[each] for each in named_predicates], [targets[each] for each in named_targets]
    return Outlinks(*names, predicate.tolist(), target.tolist(), triples[kept].tolist()), len(starts)


def _used(numbers: Indexes) -> tuple[list[int], Indexes]:
    """The distinct numbers, and the place of each among them."""
    is_used = np.bincount(numbers) > 0
    return np.flatnonzero(is_used).tolist(), (np.cumsum(is_used) - 1).take(numbers)


def _ranked(names: Sequence[Name]) -> tuple[list[Name], Indexes]:
    """The distinct names in sorted order, and the place of each among them."""
    ranks = {name: rank for rank, name in enumerate(sorted(set(names)))}
    return list(ranks), np.array([ranks[name] for name in names], np.int64)
