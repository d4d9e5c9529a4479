"""A guess at the work in a distribution, in bytes of plain N-Triples that would take as long."""

from idol.fetch.errors import FetchError
from idol.fetch.files import is_local, local_path
from idol.model.catalogue import Distribution
from idol.model.reading import Reading

UNKNOWN_SIZE = 2**20
_PER_DISTRIBUTION = 2**18

_LINE_SYNTAXES = frozenset({"nt", "nq", "ntriples", "nquads"})
_PARSER_FACTOR = 8
# Bytes that one packed byte gives, and the cost of giving each.
_PACKINGS = {
    **dict.fromkeys(("gz", "tgz", "zip", "zst"), (10, 1)),
    **dict.fromkeys(("xz", "7z"), (15, 3)),
    "bz2": (15, 12),
}


def known_size(distribution: Distribution, previous: Reading | None) -> int | None:
    if distribution.trusted and is_local(distribution.url):
        try:
            return local_path(distribution.url).stat().st_size
        except (OSError, ValueError, FetchError):
            return 0
    if previous and previous.body_bytes:
        return previous.body_bytes
    return distribution.declared_bytes if (distribution.declared_bytes or 0) > 0 else None


def cost_of(url: str, size: int | None) -> int:
    """Goes by the name alone: a wrong guess only spreads the work less evenly."""
    suffixes = url.partition("?")[0].rpartition("/")[2].lower().split(".")[1:]
    expansion, unpacking = _PACKINGS.get(suffixes[-1], (1, 0)) if suffixes else (1, 0)
    parsing = _PARSER_FACTOR if _LINE_SYNTAXES.isdisjoint(suffixes) else 1
    return _PER_DISTRIBUTION + (UNKNOWN_SIZE if size is None else size) * expansion * (unpacking + parsing)
