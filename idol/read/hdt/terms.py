"""Spells a string of an HDT dictionary as N-Triples. HDT has no escapes, and no brackets around an IRI."""

from idol.read.terms import blank, iri, literal


def as_term(string: bytes) -> bytes:
    if string.startswith(b"_:"):
        return blank(string[2:])
    if not string.startswith(b'"'):
        return iri(string)
    value, quote, suffix = string[1:].rpartition(b'"')
    if quote and suffix[:1] in (b"", b"@"):
        return literal(value, language=suffix[1:])
    if quote and suffix.startswith(b"^^"):
        return literal(value) + b"^^" + iri(suffix[2:].removeprefix(b"<").removesuffix(b">"))
    # Left unclosed, so that the scanner reports it.
    return literal(string[1:])[:-1]
