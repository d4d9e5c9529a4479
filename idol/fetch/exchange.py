"""One request and its reply, in terms that HTTP and FTP share."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime

from requests.cookies import RequestsCookieJar


@dataclass(frozen=True, kw_only=True, slots=True)
class Version:
    """What tells one state of a resource from the next."""

    # Where it was found, without the query: signed links differ each time.
    place: str
    etag: str = ""
    last_modified: datetime | None = None

    @classmethod
    def of(cls, url: str, etag: str, last_modified: datetime | None, date: datetime | None) -> "Version":
        # A file sent within the second of its last change may change again under the same date.
        settled = last_modified is not None and (date is None or last_modified < date)
        return cls(place=url.partition("?")[0], etag=etag, last_modified=last_modified if settled else None)

    def is_of(self, url: str) -> bool:
        return self.place == url.partition("?")[0]

    @property
    def strong_etag(self) -> str:
        return "" if self.etag.startswith("W/") else self.etag


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    url: str
    # The one host that the user's trust covers, however the request is redirected.
    trusted_host: str = ""
    method: str = "GET"
    accept: str = "*/*"
    # These may be tokens, so they go to the first host only.
    headers: Mapping[str, str] = field(default_factory=dict)
    data: bytes | None = None
    timeout: float
    retries: int
    # With an offset: send the rest, if this is still the version. Without: send nothing, if it is.
    version: Version | None = None
    offset: int = 0
    # It is one more try at a broken download, which keeps its own count of failures.
    resumes: bool = False
    cookies: RequestsCookieJar | None = None


@dataclass(kw_only=True, slots=True)
class Reply:
    """Close it to give back its connection and its turn at the host."""

    url: str
    # As sent, with any Content-Encoding.
    chunks: Iterator[bytes] = field(default_factory=lambda: iter(()))
    # Where in the resource the chunks begin.
    offset: int = 0
    size: int | None = None
    etag: str = ""
    last_modified: datetime | None = None
    date: datetime | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    unchanged: bool = False
    # The request to make next, if this is a redirect.
    onward: Request | None = None
    resources: ExitStack = field(default_factory=ExitStack)

    @property
    def version(self) -> Version:
        return Version.of(self.url, self.etag, self.last_modified, self.date)

    @property
    def encoding(self) -> str:
        return self.headers.get("Content-Encoding", "").strip().lower().removeprefix("identity")

    def close(self) -> None:
        self.resources.close()
