"""Stream rdflib terms as N-Triples.

Collecting them in an rdflib Graph would be many times slower, and would serialise in no fixed order.
"""

import math
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any

from rdflib import Literal, URIRef

from idol.publish._columns import ColumnFormatter, interleaved
from idol.publish.iris import child_iri
from idol.publish.namespaces import DQV, RDF, XSD
from idol.publish.text import plain, rounded, timestamp

Value = URIRef | str | int | float | bool | datetime | None
Statement = tuple[URIRef, Value]

_INTEGER, _DOUBLE, _BOOLEAN, _TIME = (XSD[name].n3() for name in ("integer", "double", "boolean", "dateTime"))
_NON_NEGATIVE = XSD.nonNegativeInteger.n3()


class NonNegative(int):
    """An xsd:nonNegativeInteger, which DCAT asks for in places."""


class Triples:
    """Writes triples without deduplication, so each must be stated by only one entry."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write

    def describe(self, subject: URIRef, *statements: Statement) -> None:
        """A statement whose value is None or empty is left out."""
        start = _iri(subject)
        pairs = zip(statements, _objects([value for _, value in statements]), strict=True)
        lines = [f"{start} {_predicate(predicate)} {each} .\n" for (predicate, _), each in pairs if each]
        self._write("".join(lines).encode())

    def describe_many(
        self,
        owner: URIRef,
        leads_to: URIRef,
        step: str,
        names: Iterable[str],
        *columns: tuple[URIRef, Iterable[Value]],
    ) -> None:
        """Write one child node of `owner` per name. Each column is a predicate and one value per node.

        Most of the dump consists of such nodes, so they are written in bulk.
        """
        stem, ends = f"<{owner}/{step}/", list(names)
        pieces: list[str | list[str]] = [f"<{owner}> {_predicate(leads_to)} {stem}", ends]
        last = "> .\n"
        for predicate, values in columns:
            verb, objects = f"> {_predicate(predicate)} ", _objects(values)
            if all(objects):
                pieces += (last + stem, ends, verb, objects)
                last = " .\n"
            else:
                pairs = zip(ends, objects, strict=True)
                pieces += (last, [each and f"{stem}{end}{verb}{each} .\n" for end, each in pairs])
                last = ""
        self._write(interleaved([*pieces, last]))

    def measure(
        self, subject: URIRef, metric: URIRef, value: Value, *statements: Statement, variant: str = ""
    ) -> None:
        """Write a DQV measurement, unless `value` is None. `variant` distinguishes those of one metric."""
        if value is None:
            return
        measurement = child_iri(subject, metric.partition("#")[2], *filter(None, [variant]))
        self.describe(subject, (DQV.hasQualityMeasurement, measurement))
        self.describe(
            measurement,
            (RDF.type, DQV.QualityMeasurement),
            (DQV.computedOn, subject),
            (DQV.isMeasurementOf, metric),
            (DQV.value, value),
            *statements,
        )


def _object(value: Value) -> str:
    """The N-Triples term, or "" if the statement is to be left out."""
    return "" if value is None else _FORMATTERS.get(type(value), _literal)(value)


_objects = ColumnFormatter(_object).each


def _iri(iri: URIRef) -> str:
    # Faster than URIRef.n3(), which would validate an IRI that is already known to be valid.
    return "".join(("<", iri, ">"))


_predicate = lru_cache(maxsize=None)(URIRef.n3)


def _double(number: float) -> str:
    return f'"{rounded(number)}"^^{_DOUBLE}' if math.isfinite(number) else ""


def _literal(value: str | float) -> str:
    """Text, and subclasses of the types in _FORMATTERS, such as numpy's."""
    if not isinstance(value, str):
        return _double(float(value))
    # Turtle and N-Triples write a literal alike unless it has a line break, and `plain` removes those.
    text = plain(value).strip()
    return Literal(text).n3() if text else ""


# Most objects are IRIs and numbers, which need no escaping.
_FORMATTERS: dict[type, Callable[[Any], str]] = {
    URIRef: _iri,
    int: lambda number: f'"{number}"^^{_INTEGER}',
    NonNegative: lambda number: f'"{number}"^^{_NON_NEGATIVE}',
    float: _double,
    bool: lambda truth: f'"{str(truth).lower()}"^^{_BOOLEAN}',
    datetime: lambda time: f'"{timestamp(time)}"^^{_TIME}',
}
