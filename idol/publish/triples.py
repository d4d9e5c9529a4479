"""rdflib terms, written out as N-Triples as they come.

A Graph would index every triple only to walk it once, in no fixed order, at many times the cost.
"""

import math
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from typing import cast

from rdflib import Graph, Literal, URIRef
from rdflib.plugins.serializers.nt import NTSerializer

from idol.publish.iris import below
from idol.publish.namespaces import DQV, RDF, XSD
from idol.publish.text import plain, rounded, timestamp

Value = URIRef | Literal | str | int | float | bool | datetime | None
Statement = tuple[URIRef, Value]

_INTEGER, _DOUBLE, _BOOLEAN, _TIME = (XSD[name].n3() for name in ("integer", "double", "boolean", "dateTime"))


class Triples:
    """Nothing removes repeats, so each triple must be stated by one entry only."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write

    def describe(self, subject: URIRef, *statements: Statement) -> None:
        """A statement whose value is None or empty is left out."""
        start = subject.n3()
        lines = [
            f"{start} {_predicate(predicate)} {spelled} .\n"
            for predicate, value in statements
            if value is not None and (spelled := _spell(value))
        ]
        self._write("".join(lines).encode())

    def measure(self, subject: URIRef, metric: URIRef, value: Value, *statements: Statement) -> None:
        """State a DQV measurement by one of our metrics, unless there is no value."""
        if value is None:
            return
        measurement = below(subject, metric.partition("#")[2])
        self.describe(subject, (DQV.hasQualityMeasurement, measurement))
        self.describe(
            measurement,
            (RDF.type, DQV.QualityMeasurement),
            (DQV.computedOn, subject),
            (DQV.isMeasurementOf, metric),
            (DQV.value, value),
            *statements,
        )


_predicate = lru_cache(maxsize=None)(URIRef.n3)


def _spell(value: URIRef | Literal | str | int | float | datetime) -> str:
    if type(value) is URIRef:
        return value.n3()
    if isinstance(value, str):
        return _literal(value)
    # Most objects are numbers, whose lexical forms need no escaping.
    if isinstance(value, bool):
        return f'"{str(value).lower()}"^^{_BOOLEAN}'
    if isinstance(value, int):
        return f'"{value}"^^{_INTEGER}'
    if isinstance(value, float):
        return f'"{rounded(value)}"^^{_DOUBLE}' if math.isfinite(value) else ""
    return f'"{timestamp(value)}"^^{_TIME}'


@lru_cache(maxsize=2**10, typed=True)
def _literal(value: str) -> str:
    # Literal.n3() spells Turtle, so the N-Triples serialiser spells a line, and we keep its object.
    literal = value if isinstance(value, Literal) else Literal(plain(value).strip())
    if not str(literal):
        return ""
    line = BytesIO()
    NTSerializer(cast(Graph, [(RDF.nil, RDF.value, literal)])).serialize(line)
    return line.getvalue().decode().split(" ", 2)[2].removesuffix(" .\n")
