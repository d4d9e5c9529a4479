"""Which distributions hold a triple, or describe an IRI."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idol.answers.index import Index
from idol.answers.results import Holder, Lookup
from idol.errors import ConfigError
from idol.model.keys import url_and_graph
from idol.scan.blob import Part
from idol.scan.canonical import InvalidStatement, canonical_line, fingerprint, fqdn_key, fqdn_of, iri_hash

_RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_BARE_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^ <>"]*')
_HELP = (
    "give an IRI, or a triple as in N-Triples, such as '<http://example.org/a> <http://example.org/p> \"b\"'"
)


@dataclass(frozen=True, slots=True)
class Query:
    part: Part
    text: str
    subject: str
    key: int


def parse_query(terms: Sequence[str]) -> Query:
    """From an IRI, a triple, or the three terms of one. An IRI on its own needs no angle brackets."""
    words = [_bracketed(term.strip()) for term in terms]
    if len(words) == 3 and words[1] == "a":
        words[1] = _RDF_TYPE
    if len(words) == 1 and re.fullmatch(r"<[^<>]*>", words[0]):
        subject = _subject(_canonical(f"{words[0]} {_RDF_TYPE} {_RDF_TYPE} .", terms))
        return Query(Part.SUBJECTS, f"<{subject}>", subject, iri_hash(subject))
    line = _canonical(" ".join(words).removesuffix(".") + " .", terms)
    if any(term.startswith(b"_:") for term in line.partition(b'"')[0].split(b" ")):
        raise ConfigError(
            "a triple with a blank node cannot be looked up: blank nodes are local to their file"
        )
    return Query(Part.TRIPLES, line.decode().removesuffix(" .\n"), _subject(line), fingerprint(line))


def look_up(index: Index, query: Query) -> Lookup:
    fqdn = fqdn_of(query.subject)
    answers = list(index.ask(query.part, fqdn_key(fqdn), np.array([query.key], np.uint64)))
    return Lookup(
        kind="triple" if query.part is Part.TRIPLES else "iri",
        query=query.text,
        fqdn=fqdn,
        distributions=tuple(
            Holder(*url_and_graph(index.keys[each.holder])) for each in answers if each.held[0]
        ),
        candidates=len(answers),
        exact=index.exact,
        error_bound=min(1.0, sum((each.false_hits for each in answers), 0.0)),
    )


def _bracketed(term: str) -> str:
    return f"<{term}>" if _BARE_IRI.fullmatch(term) else term


def _canonical(text: str, terms: Sequence[str]) -> bytes:
    try:
        line = canonical_line(text.encode(errors="surrogateescape"), lenient=True)
    except InvalidStatement as error:
        raise ConfigError(f"cannot look up {' '.join(terms)!r}: {error}; {_HELP}") from None
    if line is None:
        raise ConfigError(_HELP)
    return line


def _subject(line: bytes) -> str:
    return line[1 : line.index(b">")].decode()
