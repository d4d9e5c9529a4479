"""Turtle, TriG and N3."""

from idol.read._quick_turtle import QuickTurtle
from idol.read.document import Document
from idol.read.quick import read_quickly
from idol.read.turtle_recovery import CarefulTurtle
from idol.read.window import Window


def read_turtle(window: Window, document: Document, careful: CarefulTurtle) -> None:
    quick = QuickTurtle(careful.tokens.prefixes, document.settings.syntax_depth)
    while window.has():
        quick.set_context(careful.tokens.base, careful.grammar.in_graph)
        read_quickly(window, document, quick)
        careful.read(1)
    careful.finish()
