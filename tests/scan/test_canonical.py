import pytest
from hypothesis import given, settings

from idol.scan.canonical import InvalidStatement, canonical_line, fqdn_of
from tests.scan import oracle, strategies


@settings(max_examples=300)
@given(strategies.damaged_groups())
def test_agrees_with_the_oracle(lines):
    for line in lines:
        try:
            triple = oracle.parse_line(line, lenient=True)
        except oracle.Invalid:
            with pytest.raises(InvalidStatement):
                canonical_line(line, lenient=True)
        else:
            assert canonical_line(line, lenient=True) == (triple and f"{oracle.spell(triple)} .\n".encode())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"<a:s> <a:p> <a:o>", "no full stop after the object"),
        (b"<a:s> <a:p> <a:o o> .", "a space in an IRI"),
        (b"<a:s> <p> <a:o> .", "a relative IRI"),
        (b'<a:s> <a:p> "\xe9" .', "invalid UTF-8"),
        (b'<a:s> <a:p> "open .', "a literal is not closed"),
        (b'<a:s> <a:p> "\\x" .', "a bad escape"),
        (b'"s" <a:p> <a:o> .', "the subject is not an IRI or a blank node"),
    ],
)
def test_says_what_is_wrong(line, reason):
    with pytest.raises(InvalidStatement, match=reason):
        canonical_line(line)


def test_triple_terms_nest_to_any_depth():
    line = b"<a:s> <a:p> " + b"<<( <a:s> <a:p> " * 100_000 + b"<a:o>" + b" )>>" * 100_000 + b" .\n"
    assert canonical_line(line) == line


@pytest.mark.parametrize(
    ("iri", "fqdn"),
    [
        ("HTTP://User:word@DBpedia.org:8890/resource/a@b", "dbpedia.org"),
        ("http://example.org#a", "example.org"),
        ("http://[::1]:80/", "[::1]"),
        ("URN:isbn:1", "urn:"),
        ("mailto:a@example.org", "mailto:"),
        ("file:///tmp/a", "file:"),
    ],
)
def test_fqdn(iri, fqdn):
    assert fqdn_of(iri) == fqdn
