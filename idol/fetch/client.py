"""One way to open any URL."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import requests
import urllib3

from idol.config.network import NetworkSettings
from idol.fetch.body import CHUNK_BYTES, Body, Stream
from idol.fetch.errors import FetchError, printable
from idol.fetch.files import is_local, open_file

_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504})


class Client:
    """Any thread may use it. Every failure, also while a body is read, is a FetchError."""

    def __init__(self, settings: NetworkSettings) -> None:
        self._settings = settings
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "IDOL/0.1 (Linked Open Data harvester)"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def open(
        self,
        url: str,
        *,
        trusted: bool = False,
        accept: str = "*/*",
        headers: Mapping[str, str] | None = None,
    ) -> AbstractContextManager[Body]:
        """`trusted` says that the user named the URL, so that it may be a local file."""
        if not is_local(url):
            return self._open_http(url, {"Accept": accept, **(headers or {})})
        if not trusted:
            raise FetchError("refused: a local file that the user did not name")
        return open_file(url)

    @contextmanager
    def _open_http(self, url: str, headers: Mapping[str, str]) -> Iterator[Body]:
        with self._get_patiently(url, headers) as response:
            length = response.headers.get("Content-Length", "")
            yield Body(
                stream=Stream(_chunks(response)),
                url=response.url,
                media_type=response.headers.get("Content-Type", "").partition(";")[0].strip().lower(),
                size=int(length)
                if length.isdecimal() and "Content-Encoding" not in response.headers
                else None,
                etag=response.headers.get("ETag", ""),
                last_modified=_date(response.headers.get("Last-Modified", "")),
                date=_date(response.headers.get("Date", "")),
            )

    def _get_patiently(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        for attempt in range(self._settings.retries):
            try:
                return self._get(url, headers)
            except FetchError as error:
                if not error.passing:
                    raise
                time.sleep(min(error.retry_after or self._settings.backoff * 2**attempt, 300))
        return self._get(url, headers)

    def _get(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        try:
            response = self._session.get(url, headers=headers, stream=True, timeout=self._settings.timeout)
        except requests.Timeout as error:
            raise FetchError(f"no answer within {self._settings.timeout:g} s", passing=True) from error
        except requests.ConnectionError as error:
            raise FetchError("cannot connect", passing=True) from error
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            raise FetchError(printable(str(error))) from error
        if response.ok:
            return response
        with response:
            wait = response.headers.get("Retry-After", "")
            raise FetchError(
                printable(f"HTTP {response.status_code} {response.reason}"),
                status=response.status_code,
                excerpt=Stream(_chunks(response)).peek(2000).decode(errors="replace"),
                passing=response.status_code in _PASSING_STATUSES,
                retry_after=float(wait) if wait.isdecimal() else None,
            )


def _chunks(response: requests.Response) -> Iterator[bytes]:
    try:
        while chunk := response.raw.read1(CHUNK_BYTES, decode_content=True):
            yield chunk
    except urllib3.exceptions.HTTPError as error:
        raise FetchError("the download broke off", passing=True) from error


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
