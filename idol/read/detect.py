"""What a text is, by its first bytes. Its name and media type only settle what the bytes leave open."""

import re
from enum import StrEnum

from idol.read.errors import NotRdf
from idol.read.json_reader import STRING
from idol.read.terms import RDF

HEAD_BYTES = 2**18


class Syntax(StrEnum):
    # With N-Quads, Turtle, TriG and N3: its reader finds out which.
    N_TRIPLES = "n-triples"
    RDF_XML = "rdf/xml"
    TRIX = "trix"
    JSON_LD = "json-ld"
    RDF_JSON = "rdf/json"
    JELLY = "jelly"
    HDT = "hdt"
    # A page, which is RDF only if it turns out to hold RDFa.
    RDFA = "rdfa"


# A frame, perhaps after its length, whose first row is the stream's options.
_JELLY = re.compile(
    rb"\x00*(?:[\x80-\xff]{0,4}[\x01-\x7f])?\n[\x04-\x7f]\n[\x02-\x7f](?:\n.{1,120}?)?\x10[\x01-\x03]",
    re.DOTALL,
)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_KNOWN_OTHERS = {
    re.compile(rb"%PDF-"): "a PDF document",
    re.compile(rb"Rar!\x1a"): "a RAR archive, which is not unpacked",
    re.compile(rb"\s*(?:Prefix|Ontology)\s*\("): "OWL in functional syntax",
    re.compile(rb"\s*(?:Prefix|Ontology):\s"): "OWL in Manchester syntax",
    re.compile(rb"version https://git-lfs"): "a Git LFS pointer",
}

_XML_PROLOG = re.compile(
    rb"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]*+\[.*?\]\s*+>|[^>]*+>))*+", re.DOTALL | re.IGNORECASE
)
_XML_ROOT = re.compile(
    rb"""<(?:([A-Za-z_][\w.-]*):)?([A-Za-z_\x80-\xff][\w\x80-\xff.-]*)((?:\s(?:[^<>"']|"[^"]*"|'[^']*')*+)?)(?:/?>|\Z)"""
)
_HTML_ROOTS = set(b"html head body div p br b h1 h2 pre span meta title script table center font svg".split())

_NODE = rb"(?:<[^<>\n]*+>|_:\S++|[A-Za-z][\w.-]*+:[^\s<\"]*+|:[^\s<\"]*+|\[\s*+\])"
_VERB = rb"(?:<[^<>\s]*+>|[A-Za-z][\w.-]*+:(?!//)[^\s<\"]*+|:[^\s<\"]*+|a(?=\s))"
_OBJECT = rb"(?:[<\"'\[(+-]|\.?[0-9]|_:|[\w.-]*+:|true|false)"
_COMMENTS = re.compile(rb"(?:\s++|#[^\r\n]*+)*+")
_TURTLE_START = re.compile(
    rb"@(?:prefix|base|keywords|version|forAll|forSome)\b|(?i:prefix\s+[\w.-]*:\s*<|base\s*<|version\s*[\"']|graph\s+[<\[_])"
    rb"|(?:%(node)s\s*+)?\{\s*+(?:%(node)s|\})|(?:%(node)s\s*+|\[\s*+)%(verb)s\s*+%(object)s|<<|\(\s*+[<\"0-9)]"
    % {b"node": _NODE, b"verb": _VERB, b"object": _OBJECT}
)
# Further in, after a damaged beginning, it takes more to convince.
_LATER_TURTLE = re.compile(
    rb"(?:^|\r)[ \t]*+(?:(?:@prefix|PREFIX)\s+[\w.-]*:\s*<"
    rb"|(?:<[a-z]++:[^<>\n]*+>|_:\S++)[ \t]*+<[a-z]++:[^<>\s]*+>[ \t]*+[<\"_])",
    re.MULTILINE,
)
_DAMAGED_BEGINNING = 2**12

_JSON = re.compile(rb"\s*+(?:\[\s*+)*+(?:\{\s*+(?:%s\s*+:|\}\s*+[,\]]?\s*+\Z)|\]\s*+\Z)" % STRING)
_RDF_JSON = re.compile(
    rb'\s*\{\s*"[^"@]*:[^"]*"\s*:\s*\{\s*"[^"@]*:[^"]*"\s*:\s*\[\s*\{\s*"(?:type|value|lang|datatype)"'
)
_JSON_LD = re.compile(
    rb'"@(?:context|id|graph|type|value)"\s*:|"https?:[^"\s]+"\s*:\s*\[\s*\{\s*"@|\A[\s\[\]{}]*\Z'
)

_N_TRIPLES_NAME = re.compile(r"\.n[tq](?:\.(?:gz|bz2|xz|zst))*$", re.IGNORECASE)
_RDF_NAME = re.compile(r"\.(?:n[tq3]|ttl|trig|rdfs?|owl|jsonld|trix|rj|jelly)(?:\.(?:gz|bz2|xz|zst))*$", re.I)
_NOTICE_NAME = re.compile(
    r"(?:^|/)(?:readme|licen[cs]e|copying|changelog|notice)(?:\.(?:txt|rst))?$|\.md$", re.I
)


def is_named_n_triples(name: str) -> bool:
    return bool(_N_TRIPLES_NAME.search(name))


def is_named_rdf(name: str) -> bool:
    return bool(_RDF_NAME.search(name))


def detect_binary(head: bytes) -> Syntax | None:
    if head.startswith(b"$HDT"):
        return Syntax.HDT
    return Syntax.JELLY if _JELLY.match(head) else None


def detect_text(head: bytes, name: str, media_type: str) -> Syntax:
    """Raises NotRdf, saying what it is instead. An empty text is N-Triples."""
    for pattern, what in _KNOWN_OTHERS.items():
        if pattern.match(head):
            raise NotRdf(what)
    if _JSON.match(head):
        return _json_syntax(head, name, media_type)
    if syntax := _xml_syntax(head, name, media_type):
        return syntax
    start = _end(_COMMENTS, head)
    if start == len(head) or _TURTLE_START.match(head, start):
        return Syntax.N_TRIPLES
    if len(_BINARY.findall(head, 0, 1024)) > 32:
        raise NotRdf("binary data of no known kind")
    # A README may quote an example; a file that is named as RDF gets the benefit of the doubt.
    reach = len(head) if is_named_rdf(name) else 0 if _NOTICE_NAME.search(name) else _DAMAGED_BEGINNING
    if _LATER_TURTLE.search(head, 0, reach) or (
        is_named_rdf(name) and head.startswith((b"<http", b"_:"), start)
    ):
        return Syntax.N_TRIPLES
    raise NotRdf("text in no RDF syntax")


def _json_syntax(head: bytes, name: str, media_type: str) -> Syntax:
    if _RDF_JSON.match(head):
        return Syntax.RDF_JSON
    may_come_later = len(head) >= HEAD_BYTES and (name.endswith(".jsonld") or "ld+json" in media_type)
    if _JSON_LD.search(head) or may_come_later:
        return Syntax.JSON_LD
    raise NotRdf("JSON that is neither JSON-LD nor RDF/JSON")


def _xml_syntax(head: bytes, name: str, media_type: str) -> Syntax | None:
    """None if it is not XML; `<a> <b> <c> .` is not."""
    start = _end(_XML_PROLOG, head)
    has_prolog = bool(head[:start].strip())
    root = _XML_ROOT.match(head, start)
    if re.search(rb"(?i)<!DOCTYPE\s+html", head[:start]):
        return Syntax.RDFA
    if not root:
        if head.startswith(b"<rdf:RDF", start) or (has_prolog and b"rdf:RDF" in head):
            return Syntax.RDF_XML
        if has_prolog:
            raise NotRdf("XML with no element that is RDF")
        return None
    prefix, local, attributes = root.groups(b"")
    is_bare = not has_prolog and b"=" not in attributes and local != b"RDF"
    if is_bare and b"</" not in head.replace(b"</>", b"") and not root[0].endswith(b"/>"):
        return None
    if is_bare and re.match(rb"\s+(?:<[^<>\s]*>|a)\s+(?:[\"'\[(0-9]|<[^<>]*>\s*[.;,])", head[root.end() :]):
        return None
    if local.lower() in _HTML_ROOTS and not prefix:
        return Syntax.RDFA
    if local.lower() == b"trix":
        return Syntax.TRIX
    if local == b"RDF" or re.search(rb"\b(?:rdf:|\w+:(?=about\s*=))\w+\s*=", attributes):
        return Syntax.RDF_XML
    declared = re.search(rb"xmlns%s\s*=\s*[\"']([^\"']*)" % (prefix and b":" + re.escape(prefix)), attributes)
    namespace = declared[1] if declared else b""
    if local == b"Ontology" and namespace.endswith(b"owl#") and not prefix:
        raise NotRdf("OWL/XML, which is not RDF/XML")
    is_called_rdf = is_named_rdf(name) or "rdf+xml" in media_type or RDF in attributes
    if namespace == RDF or (namespace.endswith(b"#") and is_called_rdf):
        return Syntax.RDF_XML
    if namespace.endswith(b"/") and RDF in attributes:
        return Syntax.RDF_XML
    raise NotRdf(f"XML that is not RDF (<{local.decode(errors='replace')[:40]}>)")


def _end(pattern: re.Pattern[bytes], head: bytes) -> int:
    found = pattern.match(head)
    return found.end() if found else 0
