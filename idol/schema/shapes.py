"""A schema as SHACL shapes, one for each class, to which its data conforms."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from idol.errors import IdolError
from idol.model.schema import NO_CLASS, Cardinality, Schema
from idol.scan.canonical import iri_hash
from idol.schema.merge import pooled
from idol.schema.prefixes import Prefixes

_SH = "http://www.w3.org/ns/shacl#"
# sh:TripleTerm is from SHACL 1.2.
_NODE_KINDS = {"iri": "sh:IRI", "blank": "sh:BlankNode", "triple": "sh:TripleTerm"}


def has_shapes(schema: Schema) -> bool:
    """Shapes made from a part of the rows would reject the data that they describe."""
    return not (schema.too_large or {"patterns", "cardinalities"} & schema.capped.keys())


def shacl(schema: Schema) -> str:
    """As Turtle."""
    if not has_shapes(schema):
        raise IdolError(
            "shapes need the whole schema, and this one was cut: raise scan.schema_rows and read again"
        )
    prefixes = Prefixes()
    prefixes.name(f"{_SH}NodeShape")
    shapes = list(_shapes(schema, prefixes))
    header = "".join(sorted(f"@prefix {prefix}: <{iri}> .\n" for iri, prefix in prefixes.used.items()))
    return "\n".join([header, *shapes])


def _shapes(schema: Schema, prefixes: Prefixes) -> Iterator[str]:
    instances = schema.cardinalities.instances_by_class()
    instances.pop(NO_CLASS, None)
    rows: defaultdict[str, list[Cardinality]] = defaultdict(list)
    for row in schema.cardinalities:
        rows[row.subject_class].append(row)
    objects: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for pattern in schema.patterns:
        objects[pattern[:2]].add(pattern[2:4])

    for target, classes in _with_subclasses(list(instances), schema.subclass_of).items():
        by_property: defaultdict[str, list[Cardinality]] = defaultdict(list)
        for row in (row for each in classes for row in rows[each]):
            by_property[row.property].append(row)
        name = prefixes.name(target)
        lines = [f"<urn:idol:shape:{quote(name, ':')}> a sh:NodeShape", f"sh:targetClass {name}"]
        for property, found in sorted(by_property.items()):
            counts = pooled(target, property, sum(instances[each] for each in classes), found)
            allowed = sorted({each for row in found for each in objects[row[:2]]})
            lines.append(_property_shape(counts, allowed, prefixes))
        yield " ;\n    ".join(lines) + " .\n"


def _property_shape(counts: Cardinality, allowed: list[tuple[str, str]], prefixes: Prefixes) -> str:
    alternatives = "".join(f"            [ {_constraint(*each, prefixes)} ]\n" for each in allowed)
    return (
        "sh:property [\n"
        f"        sh:path {prefixes.name(counts.property)} ;\n"
        f"        sh:minCount {counts.min} ;\n"
        f"        sh:maxCount {counts.max} ;\n"
        f"        sh:or (\n{alternatives}        )\n"
        "    ]"
    )


def _constraint(kind: str, term: str, prefixes: Prefixes) -> str:
    if kind == "literal":
        return f"sh:datatype {prefixes.name(term)}"
    return f"sh:nodeKind {_NODE_KINDS[kind]}" + (f" ; sh:class {prefixes.name(term)}" if term else "")


def _with_subclasses(classes: list[str], edges: list[tuple[int, int]]) -> dict[str, list[str]]:
    """For each class, itself and those below it, since sh:targetClass selects their instances too."""
    parents: defaultdict[int, set[int]] = defaultdict(set)
    for subclass, superclass in edges:
        parents[subclass].add(superclass)
    names = {iri_hash(name): name for name in classes}
    below: dict[str, list[str]] = {name: [] for name in classes}
    for start, name in names.items():
        reached, pending = {start}, [start]
        while pending:
            new = parents[pending.pop()] - reached
            reached |= new
            pending += new
        for each in reached & names.keys():
            below[names[each]].append(name)
    return below
