"""RDF/XML: pyoxigraph reads runs of flawless top-level nodes, and our own parser the rest."""

import re

import numpy as np
import pyoxigraph

from idol.read.document import Document
from idol.read.encoding import with_line_feeds
from idol.read.rdfxml_grammar import RdfXmlGrammar
from idol.read.source import BLOCK, Source
from idol.read.stretch import convert
from idol.read.window import Window, read_in_stretches
from idol.read.xml_entities import escaped
from idol.read.xml_reader import XmlReader

_REACH = BLOCK // 16
_NOT_TAGS = re.compile(rb"<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|[!?][^>]*+>?)", re.DOTALL)
# pyoxigraph keeps these, where XML wants spaces.
_BREAK_IN_ATTRIBUTE = re.compile(rb"""=\s*+(?:"[^"<\n\t]*+[\n\t]|'[^'<\n\t]*+[\n\t])""")
# pyoxigraph declares every namespace in an XML literal, used or not.
_PARSED_AS_LITERAL = re.compile(rb"""parseType\s*=\s*["'](?!Resource|Collection)""")
_EMPTY_WITH_ABOUT = re.compile(rb":about\s*=[^<>]*+(?:(?<=/)>|></)")


def read_rdf_xml(source: Source, document: Document) -> None:
    reader = _Reader(Window(with_line_feeds(source)), document)
    read_in_stretches(reader.window, reader.quickly, reader.carefully)
    reader.xml.finish()


class _Reader:
    def __init__(self, window: Window, document: Document) -> None:
        self.window = window
        self._document = document
        self._grammar = RdfXmlGrammar(window, document)
        self.xml = XmlReader(window, document, self._grammar)
        self.xml.read(until=lambda: self._grammar.between_nodes)

    def carefully(self, size: int) -> None:
        stop = self.window.offset + size
        self.xml.read(until=lambda: self.window.offset >= stop and self._grammar.between_nodes)

    def quickly(self, size: int) -> bool:
        window, settings = self.window, self._document.settings
        window.has(size + _REACH)
        ahead = window.data[window.at : window.at + size + _REACH]
        stretch = ahead[: _whole_nodes(ahead, size, settings.syntax_depth - 1)]
        if not stretch or not self._grammar.between_nodes:
            return False
        if _BREAK_IN_ATTRIBUTE.search(stretch) or _PARSED_AS_LITERAL.search(stretch):
            return False
        entities = self.xml.entities.simple()
        longest = max(map(len, entities.values()), default=0)
        if longest and stretch.count(b"&") * longest > settings.entity_ratio * len(stretch):
            return False
        try:
            text, base = self._as_document(stretch, entities), self.xml.open[-1].base.decode()
            lines, whole = convert(pyoxigraph.parse(text, pyoxigraph.RdfFormat.RDF_XML, base_iri=base))
        except ValueError:
            return False
        # For a property with rdf:about, pyoxigraph makes up an empty literal.
        whole = whole and not (b'> ""' in lines and _EMPTY_WITH_ABOUT.search(stretch))
        if whole:
            self._document.write(lines, lines.count(b"\n"))
            window.at += len(stretch)
        return whole

    def _as_document(self, stretch: bytes, entities: dict[bytes, bytes]) -> bytes:
        root = self.xml.open[-1]
        declarations = b"".join(
            b'<!ENTITY %s "%s">' % (name, escaped(value).replace(b">", b"&gt;"))
            for name, value in entities.items()
        )
        attributes = {b"xmlns:" + prefix if prefix else b"xmlns": iri for prefix, iri in root.scope.items()}
        if root.language:
            attributes[b"xml:lang"] = root.language
        spelled = b"".join(b' %s="%s"' % (name, escaped(value)) for name, value in attributes.items())
        return b"<!DOCTYPE r [%s]><%s%s>%s</%s>" % (declarations, root.name, spelled, stretch, root.name)


def _whole_nodes(text: bytes, size: int, deepest: int) -> int:
    """Where a top-level node ends, soon after `size` bytes; 0 if none does. A wrong guess does not parse."""
    characters = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero(characters[:-1] == ord("<"))
    seconds = characters[starts + 1]
    if ((seconds == ord("!")) | (seconds == ord("?"))).any():
        return _whole_nodes(_NOT_TAGS.sub(lambda found: b" " * len(found[0]), text), size, deepest)
    brackets = np.flatnonzero(characters == ord(">"))
    following = np.searchsorted(brackets, starts)
    ends = brackets[following[following < len(brackets)]]
    steps = np.where(seconds[: len(ends)] == ord("/"), -1, characters[ends - 1] != ord("/"))
    depths = steps.cumsum()
    inside = np.logical_and.accumulate((depths >= 0) & (depths < deepest))
    places = ends[inside & (depths == 0)] + 1
    return int(places[min(np.searchsorted(places, size), len(places) - 1)]) if len(places) else 0
