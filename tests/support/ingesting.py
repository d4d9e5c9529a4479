"""Filling a catalogue by hand and ingesting it."""

from idol.model.catalogue import Distribution
from idol.store.tables import DISTRIBUTIONS


def ntriples(count, name="a"):
    lines = (f'<http://example.org/{name}/{n}> <http://example.org/p> "{n}" .\n' for n in range(count))
    return "".join(lines).encode()


def catalogue(store, *entries):
    """Replace the catalogue. An entry is a Distribution, or a URL that the user named."""
    distributions = [e if isinstance(e, Distribution) else Distribution(url=e, trusted=True) for e in entries]
    store[DISTRIBUTIONS].clear()
    store[DISTRIBUTIONS].put_many((distribution.key, distribution) for distribution in distributions)
