"""Why bytes could not be had."""

from idol.errors import IdolError


class FetchError(IdolError):
    """The message gives the cause; the caller, who knows the URL, adds the place."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        excerpt: str = "",
        passing: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        # The HTTP status, and the start of the body that came with it.
        self.status = status
        self.excerpt = excerpt
        # The same request may well succeed later: the server is down or busy, or the line broke.
        self.passing = passing
        self.retry_after = retry_after


def printable(text: str, limit: int = 200) -> str:
    """A server's words, fit for one line of a message."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split())[:limit])
