"""Check an IRI as Oxigraph will."""

from pyoxigraph import NamedNode


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
