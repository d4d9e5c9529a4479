"""What the registries say. A field is empty when the registry did not give it."""

from dataclasses import dataclass, field
from datetime import datetime

from idol.model.keys import child_key, distribution_key


@dataclass(frozen=True, kw_only=True, slots=True)
class Source:
    """Something that the user asked to harvest."""

    name: str
    kind: str
    location: str
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, slots=True)
class Repository:
    """One catalogue of a source. A registry of registries has many."""

    source: str
    url: str
    kind: str
    title: str = ""
    reached: bool = True
    # Why the listing is not whole; empty when it is.
    reason: str = ""

    @property
    def key(self) -> str:
        return child_key(self.source, self.url)


@dataclass(frozen=True, kw_only=True, slots=True)
class Dataset:
    source: str
    repository: str
    id: str
    # The id of the dataset, in the same repository, of which this one is a subset.
    parent: str = ""
    inferred: bool = False
    iri: str = ""
    landing_page: str = ""
    title: str = ""
    description: str = ""
    licence: str = ""
    creator: str = ""
    publisher: str = ""
    keywords: tuple[str, ...] = ()
    issued: datetime | None = None
    modified: datetime | None = None
    # The update frequency in the registry's own words.
    frequency: str = ""
    declared_triples: int | None = None

    @property
    def key(self) -> str:
        return child_key(self.source, self.repository, self.id)

    @property
    def parent_key(self) -> str | None:
        return child_key(self.source, self.repository, self.parent) if self.parent else None


@dataclass(frozen=True, kw_only=True, slots=True)
class Listing:
    """One dataset's mention of a distribution."""

    url: str
    graph: str = ""
    iri: str = ""
    title: str = ""
    licence: str = ""
    declared_format: str = ""
    declared_bytes: int | None = None
    issued: datetime | None = None
    modified: datetime | None = None
    # Every known change time, where the registry lists versions.
    versions: tuple[datetime, ...] = ()

    @property
    def distribution(self) -> str:
        return distribution_key(self.url, self.graph)


@dataclass(frozen=True, kw_only=True, slots=True)
class Distribution:
    """A URL, or a graph behind it, with all that list it. It is read once."""

    url: str
    graph: str = ""
    sources: tuple[str, ...] = ()
    # Keys of the datasets that list it directly, and of those listings.
    datasets: tuple[str, ...] = ()
    listings: tuple[str, ...] = ()
    declared_format: str = ""
    declared_bytes: int | None = None
    # The user named it, or a local file of theirs did, so it may be a local file or a private address.
    trusted: bool = False
    # The rule by which it is not to be read; empty when it is.
    skip_reason: str = ""

    @property
    def key(self) -> str:
        return distribution_key(self.url, self.graph)
