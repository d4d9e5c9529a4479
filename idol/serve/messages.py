"""What the server and its query processes tell each other."""

from dataclasses import dataclass
from http import HTTPStatus


@dataclass(frozen=True, kw_only=True, slots=True)
class Limits:
    """Of one query."""

    seconds: float
    memory: int
    result_bytes: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Query:
    text: str
    base: str
    # Which of the two applies shows only when the query is parsed. Empty if the client accepts none.
    solutions_type: str
    graph_type: str
    # If either has a graph, they replace the query's FROM and FROM NAMED.
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Complete:
    """Follows the last bytes of a result."""

    media_type: str


class Refusal(Exception):
    """The request gets no result; the message is for the client."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message
