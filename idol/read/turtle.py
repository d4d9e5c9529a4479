"""Turtle, TriG and N3: pyoxigraph reads every stretch that is flawless, and our own parser the rest."""

import re

import numpy as np
import pyoxigraph

from idol.read.document import Document
from idol.read.source import BLOCK
from idol.read.stretch import convert
from idol.read.turtle_recovery import CarefulTurtle
from idol.read.window import Window, read_in_stretches

# Guesses at the end of a statement, the safer first. A stretch that was cut wrongly does not parse.
_ENDS = (re.compile(rb'\.(?<=[\s">\]]\.)[ \t]*\r?\n'), re.compile(rb"[.}]\s"))
_REACH = BLOCK // 16
# Put after a stretch, this parses only between statements, and shows whether a graph is open.
_PROBE = b"<idol:end> <idol:end> <idol:end> "
_IN_GRAPH = b"<idol:graph> "
_NESTING = np.zeros(256, np.int8)
_NESTING[list(b"[(")], _NESTING[list(b"])")] = 1, -1
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]()"))


def read_turtle(window: Window, document: Document, careful: CarefulTurtle) -> None:
    read_in_stretches(window, lambda size: _read_quickly(window, document, careful, size), careful.read)
    careful.finish()


def _read_quickly(window: Window, document: Document, careful: CarefulTurtle, size: int) -> bool:
    tokens, grammar = careful.tokens, careful.grammar
    end = _end_of_stretch(window, size)
    stretch = window.data[window.at : end]
    if not stretch or document.syntax == "n3" or _depth(stretch) > document.settings.syntax_depth:
        return False
    is_trig = document.syntax == "trig"
    text = b"%s%s\n%s.\n" % (_IN_GRAPH + b"{" if grammar.in_graph else b"", stretch, _PROBE)
    try:
        quads = pyoxigraph.parse(
            b"".join(b"PREFIX %s: <%s>\n" % item for item in tokens.prefixes.items()) + text,
            pyoxigraph.RdfFormat.TRIG if is_trig else pyoxigraph.RdfFormat.TURTLE,
            base_iri=tokens.base.decode(),
        )
    except ValueError:
        return False
    lines, whole = convert(quads)
    last = lines.rfind(b"\n", 0, -1) + 1
    if not lines.startswith(_PROBE, last) or not (whole or is_trig):
        return False
    grammar.in_graph = not whole
    tokens.prefixes = {prefix.encode(): iri.encode() for prefix, iri in quads.prefixes.items()}
    tokens.base = (quads.base_iri or "").encode()
    document.write(memoryview(lines)[:last], lines.count(b"\n") - 1)
    window.at = end
    return True


def _end_of_stretch(window: Window, size: int) -> int:
    window.has(size + _REACH)
    start = window.at + size
    if window.complete and not window.source.failure and len(window.data) <= start + size:
        return len(window.data)
    for pattern in _ENDS:
        if found := pattern.search(window.data, start, start + _REACH):
            return found.end()
    return window.at


def _depth(text: bytes) -> int:
    """Brackets in strings can only make us look more carefully, or miss what pyoxigraph reads anyway."""
    brackets = np.frombuffer(text.translate(None, _NOT_BRACKETS), np.uint8)
    return int(_NESTING[brackets].cumsum().max(initial=0))
