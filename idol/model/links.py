"""Links: ground triples, other than rdf:type, whose object is described elsewhere and not at home."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Linked:
    """The other end of some links."""

    key: str
    links: int
    # For a dataset's largest targets: the links of the most frequent predicates.
    predicates: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class Links:
    """From one distribution, or one dataset that is no subset."""

    # Each counted once, however many describe its object.
    links: int
    # Would be links, to an FQDN that has subjects in the harvest, but nothing describes their object.
    dangling: int
    # A dataset's two counts are together too high by at most this, where its distributions differ at a hub.
    in_doubt: int = 0
    # The largest first; ties go by key.
    targets: tuple[Linked, ...] = ()
    cut: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class IncomingLinks:
    # Summed over all that link to it, and how many those are.
    links: int
    origin_count: int
    origins: tuple[Linked, ...] = ()
