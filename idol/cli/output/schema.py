"""A schema as text: each class with its properties, and the hosts that it links to."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from idol.cli.output.answers import percent, table
from idol.cli.output.terminal import plural
from idol.model.schema import NO_CLASS, Cardinality, Pattern, Schema
from idol.schema.prefixes import Prefixes

_OBJECTS_SHOWN = 3
_WITHOUT_CLASS = {"iri": "IRI", "blank": "blank node", "triple": "triple term"}


def schema_lines(schema: Schema, top: int) -> Iterator[str]:
    """At most `top` classes, properties of each, and hosts."""
    prefixes = Prefixes()
    rows: defaultdict[str, list[Cardinality]] = defaultdict(list)
    for row in sorted(schema.cardinalities, key=lambda row: -row.triples):
        rows[row.subject_class].append(row)
    patterns: defaultdict[tuple[str, str], list[Pattern]] = defaultdict(list)
    for pattern in schema.patterns:
        patterns[pattern[:2]].append(pattern)

    classes = Counter(schema.cardinalities.instances_by_class())
    for name, instances in classes.most_common(top):
        yield ""
        if name == NO_CLASS:
            yield f"Without a class: {plural(instances, 'subject')}"
        else:
            yield f"{prefixes.name(name)}: {plural(instances, 'instance')}"
        shown = [_property_row(row, patterns[row[:2]], prefixes) for row in rows[name][:top]]
        yield from table(("coverage", "cardinality", "triples", "property -> objects"), shown)
        yield from _more(len(rows[name]) - top, "  and {} more of its properties")
    yield from _more(len(classes) - top, "\nand {} more of the classes, which --top shows")
    yield from _outlinks(schema, top, prefixes)
    if prefixes.used:
        yield from ("", "Prefixes")
        width = max(map(len, prefixes.used.values())) + 1
        yield from sorted(f"  {f'{prefix}:':{width}}  {iri}" for iri, prefix in prefixes.used.items())


def _property_row(row: Cardinality, patterns: list[Pattern], prefixes: Prefixes) -> tuple[str, ...]:
    objects: Counter[tuple[str, str]] = Counter()
    for pattern in patterns:
        objects[pattern.object, "" if pattern.object else pattern.kind] += pattern.triples
    names = [
        prefixes.name(term) if term else _WITHOUT_CLASS[kind]
        for (term, kind), _ in objects.most_common(_OBJECTS_SHOWN)
    ]
    names += _more(len(objects) - _OBJECTS_SHOWN, "and {} more")
    values = f"{row.min:,}" if row.min == row.max else f"{row.min:,} to {row.max:,}"
    described = f"{prefixes.name(row.property)} -> {', '.join(names) or '(not kept)'}"
    return percent(row.subjects / row.instances), values, f"{row.triples:,}", described


def _outlinks(schema: Schema, top: int, prefixes: Prefixes) -> Iterator[str]:
    by_host: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in schema.outlinks:
        by_host[row.fqdn][row.predicate] += row.triples
    rows = []
    for host, predicates in sorted(by_host.items(), key=lambda item: (-item[1].total(), item[0]))[:top]:
        names = [prefixes.name(predicate) for predicate, _ in predicates.most_common(_OBJECTS_SHOWN)]
        names += _more(len(predicates) - _OBJECTS_SHOWN, "and {} more")
        rows.append((f"{predicates.total():,}", f"{host} ({', '.join(names)})"))
    if rows:
        yield from ("", "Links to other hosts")
        yield from table(("triples", "host (properties)"), rows)
        yield from _more(len(by_host) - top, "  and {} more")


def _more(count: int, template: str) -> list[str]:
    return template.format(f"{count:,}").split("\n") if count > 0 else []
