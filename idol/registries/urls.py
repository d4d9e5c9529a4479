"""One spelling for each URL, so that it is read once."""

import re
from urllib.parse import quote, unquote_to_bytes, urlencode, urljoin, urlsplit, urlunsplit

READABLE_SCHEMES = ("http", "https", "ftp", "file")

_LONGEST_URL = 8000
_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}
_FORBIDDEN = re.compile('[\x00-\x20<>"{}|\\\\^`\x7f-\xa0\ud800-\udfff\ufffe\uffff]|%(?![0-9A-Fa-f]{2})')
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")


def escape_iri(iri: str) -> str:
    return _FORBIDDEN.sub(lambda match: quote(match[0], safe="", errors="surrogatepass"), iri.strip())


def normal_url(value: object, base: str = "") -> str:
    """Without a fragment or a default port, the host in lower case; empty when it is no URL."""
    if not isinstance(value, str) or not value.strip() or len(value) > _LONGEST_URL:
        return ""
    try:
        parts = urlsplit(urljoin(base, escape_iri(value)))
        port, name = parts.port, (parts.hostname or "").lower()
    except ValueError:
        return ""
    if parts.scheme == "file":
        parts = parts._replace(path=quote(unquote_to_bytes(parts.path)))
    if parts.scheme not in _DEFAULT_PORTS:
        return urlunsplit(parts._replace(fragment="")) if len(parts.scheme) > 1 and parts.path else ""
    if not _HOST.fullmatch(name):
        return ""
    user, at, _ = parts.netloc.rpartition("@")
    address = f"[{name}]" if ":" in name else name
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        address += f":{port}"
    return urlunsplit((parts.scheme, user + at + address, parts.path or "/", parts.query, ""))


def scheme(url: str) -> str:
    return url.partition(":")[0].lower()


def is_local(url: str) -> bool:
    return scheme(url) == "file"


def host(url: str) -> str:
    """Of a normal URL. A local file has none."""
    return "" if is_local(url) else urlsplit(url).hostname or ""


def origin(url: str) -> str:
    return urljoin(url, "/")


def with_query(url: str, **parameters: object) -> str:
    """Parameters that are None are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value is not None}, doseq=True)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def is_saved_reply(url: str) -> bool:
    """Whether it names one document, and not the site of an API."""
    return is_local(url) or urlsplit(url).path.endswith((".json", ".jsonl", ".gz", ".bz2", ".xz"))
