"""Triples per predicate, class, FQDN, language and datatype."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress

import numpy as np

from idol.model.statistics import Partitions
from idol.scan._vocabulary_cache import VocabularyCache
from idol.scan.arrays import Indexes, sum_by
from idol.scan.rows import ObjectKind, TermGroup
from idol.scan.triples import TriplePass
from idol.scan.vocabulary import Vocabulary

_XSD_STRING = "http://www.w3.org/2001/XMLSchema#string"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

# A subject's hash and IRI, and the common prefix of the subjects of its origin that one thread saw.
_Sample = tuple[int, bytes, bytes]


def count_terms(vocabulary: Vocabulary, triples: TriplePass) -> dict[str, Mapping[str, int]]:
    """Count triples per term. The keys are field names of Partitions."""
    classes: Counter[str] = Counter()
    languages: Counter[str] = Counter()
    datatypes: Counter[str] = Counter()
    per_detail, details = triples.per_detail.tolist(), list(vocabulary.detail_texts)
    for number in np.flatnonzero(triples.signatures.kind != ObjectKind.IRI).tolist():
        kind, text = details[number]
        if kind == ObjectKind.CLASS:
            classes[text] += per_detail[number]
        elif kind == ObjectKind.LITERAL:
            datatypes[datatype_of(text)] += per_detail[number]
            if text.startswith("@"):
                languages[text[1:].partition("--")[0]] += per_detail[number]
    per_object_group = sum_by(triples.signatures.object_group, triples.per_detail, len(triples.per_group))
    return {
        "predicates": _named(vocabulary.predicates, triples.per_predicate),
        "classes": classes,
        "subject_fqdns": _named(vocabulary.groups, triples.per_group[TermGroup.FIRST_FQDN :]),
        "object_fqdns": _named(vocabulary.groups, per_object_group[TermGroup.FIRST_FQDN :]),
        "languages": languages,
        "datatypes": datatypes,
    }


def datatype_of(suffix: str) -> str:
    """From what follows a literal's closing quote."""
    if suffix.startswith("@"):
        return _RDF + ("dirLangString" if "--" in suffix else "langString")
    return suffix.removeprefix("^^<").removesuffix(">") or _XSD_STRING


def make_partitions(
    counts: Mapping[str, Mapping[str, int]],
    vocabulary: Vocabulary,
    triples: TriplePass,
    caches: Iterable[VocabularyCache],
    limit: int,
) -> Partitions:
    kept = {name: _most_frequent(terms, limit) for name, terms in counts.items()}
    by_group: dict[int, list[_Sample]] = {vocabulary.groups[fqdn]: [] for fqdn in kept["subject_fqdns"]}
    for cache in caches:
        for group, subject_hash, subject, prefix in cache.subject_samples(by_group):
            by_group[group].append((subject_hash, subject, prefix))
    samples = dict(zip(kept["subject_fqdns"], by_group.values(), strict=True))
    return Partitions(
        **kept,
        blank_instances={
            name: count
            for name in kept["classes"]
            if (count := int(triples.blank_per_detail[vocabulary.detail_texts[ObjectKind.CLASS, name]]))
        },
        subject_prefixes={fqdn: _common_prefix(found) for fqdn, found in samples.items()},
        example_subjects={fqdn: min(found)[1].decode() for fqdn, found in samples.items()},
        capped={name: len(terms) for name, terms in counts.items() if len(terms) > limit},
    )


def _named(names: Iterable[str], counts: Indexes) -> dict[str, int]:
    numbers = counts.tolist()
    return dict(compress(zip(names, numbers, strict=True), numbers))


def _most_frequent(terms: Mapping[str, int], limit: int) -> dict[str, int]:
    least = sorted(terms.values())[-limit] if len(terms) > limit else 0
    by_name = sorted([term for term, count in terms.items() if count >= least])
    return {term: terms[term] for term in sorted(by_name, key=terms.__getitem__, reverse=True)[:limit]}


def _common_prefix(samples: list[_Sample]) -> str:
    prefix = samples[0][2]
    for *_, other in samples:
        while not other.startswith(prefix):
            prefix = prefix[: min(len(prefix) - 1, len(other))]
    # The prefix may end inside a UTF-8 sequence.
    return prefix.decode(errors="ignore")
