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
        timed_out: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        # The HTTP or FTP status, and the start of the body that came with it.
        self.status = status
        self.excerpt = excerpt
        # The same request may well succeed later: the server is down or busy, or the line broke.
        self.passing = passing or timed_out
        self.timed_out = timed_out
        self.retry_after = retry_after

    def reword(self, message: str) -> None:
        """For adding where it happened; the kind of error and its fields stay."""
        self.args = (message,)


class Unreachable(FetchError):
    """No connection could be made."""


class Refused(FetchError):
    """A rule of ours stands in the way, so nothing is known of the link itself."""


class Disallowed(Refused):
    """By the host's robots.txt."""


class ChangedMeanwhile(FetchError):
    """A broken download cannot go on, but one from the start may succeed."""


def printable(text: str, limit: int = 200) -> str:
    """A server's words, fit for one line of a message."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split())[:limit])
