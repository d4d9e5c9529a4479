"""The parts of a URL that politeness and trust go by."""

from urllib.parse import urlsplit, urlunsplit

from requests import PreparedRequest

from idol.fetch.errors import FetchError, Refused, printable

DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}


def scheme_of(url: str) -> str:
    return url.partition(":")[0].lower()


def host_of(url: str) -> str:
    """In lower case and ASCII; empty for a path, or if the URL is malformed."""
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
        return host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return ""


def site_of(url: str) -> str:
    """The host, and the port unless it is the scheme's own: what counts as one server."""
    host = host_of(url)
    try:
        parts = urlsplit(url)
        usual = parts.port in (None, DEFAULT_PORTS.get(parts.scheme))
    except ValueError:
        return host
    host = f"[{host}]" if ":" in host else host
    return host if usual else f"{host}:{parts.port}"


def origin_of(url: str) -> str:
    return f"{scheme_of(url)}://{site_of(url)}"


def without_user(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2])) if "@" in parts.netloc else url


def normalised(url: str) -> str:
    """The URL as it goes on the wire, so that we judge the very host that is then connected to."""
    url = url.strip().partition("#")[0]
    scheme = scheme_of(url)
    if scheme == "file":
        raise Refused("refused: a local file that the user did not name")
    if scheme not in DEFAULT_PORTS:
        raise FetchError("not an http, https or ftp URL")
    try:
        prepared = PreparedRequest()
        prepared.prepare_url(url, None)
        parts = urlsplit(str(prepared.url))
        if parts.port == 0 or not (parts.hostname or "").encode("idna"):
            raise ValueError("no host or port")
    except ValueError as error:
        raise FetchError("the URL is malformed") from error
    return str(prepared.url)


def shown(url: str) -> str:
    """For messages: a query or a user may hold secrets."""
    return printable(without_user(url).partition("?")[0])
