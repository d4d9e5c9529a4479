"""The schema of several distributions, or of several classes, as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from idol.model.schema import Cardinalities, Cardinality, Outlink, Outlinks, Pattern, Patterns, Schema


def add_up(schemas: Iterable[Schema]) -> Schema:
    """Each distribution counts on its own, so a triple or an instance that two of them hold counts twice."""
    patterns: Counter[tuple[str, str, str, str]] = Counter()
    outlinks: Counter[tuple[str, str, str]] = Counter()
    by_predicate: Counter[str] = Counter()
    instances: Counter[str] = Counter()
    cardinalities: defaultdict[tuple[str, str], list[Cardinality]] = defaultdict(list)
    edges: set[tuple[int, int]] = set()
    capped: Counter[str] = Counter()
    too_large = False
    for schema in schemas:
        patterns.update({row[:4]: row.triples for row in schema.patterns})
        outlinks.update({row[:3]: row.triples for row in schema.outlinks})
        by_predicate.update(schema.subjects_by_predicate)
        instances.update(schema.cardinalities.instances_by_class())
        for row in schema.cardinalities:
            cardinalities[row[:2]].append(row)
        edges.update(schema.subclass_of)
        capped.update(schema.capped)
        too_large |= schema.too_large
    return Schema(
        patterns=Patterns.of(Pattern(*key, triples) for key, triples in patterns.items()),
        cardinalities=Cardinalities.of(
            pooled(*key, instances[key[0]], rows) for key, rows in cardinalities.items()
        ),
        outlinks=Outlinks.of(Outlink(*key, triples) for key, triples in outlinks.items()),
        subjects_by_predicate=dict(by_predicate),
        subclass_of=sorted(edges),
        capped=dict(capped),
        too_large=too_large,
    )


def pooled(subject_class: str, property: str, instances: int, rows: list[Cardinality]) -> Cardinality:
    """`instances` includes those that no row covers, which lack the property."""
    subjects = sum(row.subjects for row in rows)
    least = min(row.min for row in rows) if subjects == instances else 0
    triples, most = sum(row.triples for row in rows), max(row.max for row in rows)
    return Cardinality(subject_class, property, instances, subjects, triples, least, most)
