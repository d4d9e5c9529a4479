"""Random statements, and damage to any bytes. Lengths vary so that each byte falls in each SIMD lane."""

import numpy as np

from tests.scan.oracle import RDF

_XSD = "http://www.w3.org/2001/XMLSchema#"
_ORIGINS = [
    *("http://a.example/", "https://A.Example:8080/", "http://user:word@b.example?", "http://[::1]:80/"),
    *(
        "http://b\\u00FCcher.example#",
        "http://BÜCHER.example",
        "urn:x:",
        "file:///",
        "a:",
        "HTTP://",
        "a+b.c-:/",
    ),
]
_IN_IRI = [*"a/#?@:[]%é€😀\x7f\ufffe", "\\u0078", "\\U0001F600", "_:"]
_IN_STRING = [
    *"a '#.<>@^\t\x00\x1f\x7f\x80é€\ufffe\uffff\U0010ffff",
    *(f"\\{letter}" for letter in "tbnrf\"'\\"),
    *("\\u0061", "\\u000a", "\\u001F", "\\u007f", "\\u0022", "\\uFFFF", "\\U0001F600", " _:a "),
]
_SUFFIXES = [
    *("", "", "", "@en", "@en", "@EN-gb", " @en-gb", "@ar--rtl", "@zh-classical", "@abcdefgh-12345678"),
    *(f"^^<{_XSD}string>", f"^^<{_XSD}int>", f" ^^ <{_XSD}int>", f"^^<{RDF}langString>"),
]
_DAMAGES = [
    *(b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe0\x9f\xbf", b"\xf0\x9f", b"\xef\xbb\xbf"),
    *(b"\\uD800", b"\\u0020", b"\\U00110000", b"\\UFFFFFFFF", b"\\u00", b"<<(", b")>>", b"--", b"^^", b"_:"),
    *(b'VERSION "1.2"', b'"""', b"&", b"<!--", b"]]>", b"null"),
    *(bytes([byte]) for byte in b' \t\r\n"<>\\@-_.,;:#{}[]()'),
]


def _text(rng, pieces):
    size = rng.choice([0, 0, 1, 1, 2, 5])
    return "".join(rng.choice([rng.choice(pieces), "x" * rng.randrange(40)]) for _ in range(size))


def _iri(rng):
    return f"<{rng.choice(_ORIGINS)}{_text(rng, _IN_IRI)}>"


def _node(rng):
    return _iri(rng) if rng.random() < 0.75 else "_:" + rng.choice(["a", "b-1", "0.x", "é·", "_" * 20])


def _predicate(rng):
    return rng.choice([f"<{RDF}type>", "<urn:p>", "<urn:\\u0070>", _iri(rng)])


def _object(rng):
    if rng.random() < 0.1:
        return f"<<({_gap(rng)}{_node(rng)} {_predicate(rng)} {_object(rng)}{_gap(rng)})>>"
    return rng.choice([_node(rng), f'"{_text(rng, _IN_STRING)}"{rng.choice(_SUFFIXES)}'])


def _gap(rng):
    return " " if rng.random() < 0.95 else rng.choice(["", "\t", "  "])


def document(rng, most_lines):
    """Lines that mostly share their subject with the last. The last may lack its end, or be cut."""
    lines, subject = [], _node(rng)
    for _ in range(rng.randint(1, most_lines)):
        subject = subject if rng.random() < 0.6 else _node(rng)
        graph = [_node(rng)] if rng.random() < 0.1 else []
        terms = "".join(term + _gap(rng) for term in (subject, _predicate(rng), _object(rng), *graph))
        line = terms.encode() + rng.choice([*[b".\n"] * 9, b".\r\n", b".\r", b". # note\n", b".\n\n"])
        lines.append(rng.choice([line, line, damaged(rng, line), rng.choice(lines or [line])]))
    data = b"".join(lines)
    return data[: len(data) - rng.choice([0, 1, rng.randrange(len(lines[-1]) + 1)])]


def damaged(rng, data):
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        place, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        inserted = rng.choice([b"", rng.choice(_DAMAGES), rng.randbytes(1), data[other : other + 20]])
        data = data[:place] + inserted + data[place + rng.choice([0, 0, 1, 1, rng.randrange(20)]) :]
    return data


def exactly(data):
    """In an allocation of just its size. `bytes` has a NUL after it, which would hide a read one too far."""
    return memoryview(np.frombuffer(data, np.uint8).copy())
