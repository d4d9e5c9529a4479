"""Turn the counts of outlinks, by predicate and detail number, into the columns of Outlinks."""

from collections.abc import Sequence

import numpy as np

from idol.model.schema import Outlinks
from idol.scan.arrays import Indexes, number_distinct, places_of_largest, scramble, sum_by
from idol.scan.rows import Rows
from idol.scan.vocabulary import Vocabulary


def name_outlinks(counts: Rows, vocabulary: Vocabulary, most: int) -> tuple[Outlinks, int]:
    """The rows with the most triples, and the number of all.

    A detail is an origin, with or without a slash. The URI space has the slash if all the objects have it.
    """
    if not len(counts):
        return Outlinks(), 0
    texts, fqdns = list(vocabulary.detail_texts), {group: fqdn for fqdn, group in vocabulary.groups.items()}
    details, detail = _used(counts["detail"])
    groups = vocabulary.signatures().object_group[details].tolist()
    # Texts sort much faster than tuples, and no FQDN holds the separator.
    spaces = [f"{fqdns[group]}\0{texts[each][1]}" for each, group in zip(details, groups, strict=True)]
    predicates, predicate_ranks = _ranked(list(vocabulary.predicates))
    targets, target_ranks = _ranked(spaces)
    origins: dict[str, int] = {}
    origin_numbers = np.array([origins.setdefault(it.removesuffix("/"), len(origins)) for it in spaces])

    predicate = predicate_ranks.take(counts["predicate"])
    row, firsts = number_distinct(
        scramble((predicate * len(origins) + origin_numbers.take(detail)).view("u8"))
    )
    triples, predicate = sum_by(row, counts["triples"]), predicate.take(firsts)
    target = np.full(len(firsts), len(targets))
    np.minimum.at(target, row, target_ranks.take(detail))

    kept = np.argsort(predicate * len(targets) + target)
    kept = kept.take(places_of_largest(triples.take(kept), most))
    (named_predicates, predicate), (named_targets, target) = _used(predicate[kept]), _used(target[kept])
    names = [predicates[each] for each in named_predicates], [_apart(targets[each]) for each in named_targets]
    return Outlinks(*names, predicate.tolist(), target.tolist(), triples[kept].tolist()), len(firsts)


def _apart(target: str) -> tuple[str, str]:
    fqdn, _, space = target.partition("\0")
    return fqdn, space


def _used(numbers: Indexes) -> tuple[list[int], Indexes]:
    """The distinct numbers, and the place of each among them."""
    is_used = np.bincount(numbers) > 0
    return np.flatnonzero(is_used).tolist(), (np.cumsum(is_used) - 1).take(numbers)


def _ranked(names: Sequence[str]) -> tuple[list[str], Indexes]:
    """The names, which are distinct, in sorted order, and the place of each among them."""
    order = sorted(range(len(names)), key=names.__getitem__)
    return [names[place] for place in order], np.argsort(order)
