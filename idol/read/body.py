"""The way in: the body of a distribution becomes blocks of N-Triples, and an account of the losses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import pyoxigraph

from idol.config.reading import ReadingSettings
from idol.errors import IdolError
from idol.model.reading import Problem, Status
from idol.read.compression import bunzip2, gunzip
from idol.read.ledger import Kind, Ledger
from idol.read.source import BLOCK, Source

# Raised whenever the same bytes would give other triples, so that stored readings are made again.
READER_VERSION = 1


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Sink(Protocol):
    def feed(self, data: bytes | memoryview, document: int = 0) -> None: ...
    def drain(self) -> None: ...
    @property
    def triples(self) -> int: ...


@dataclass(frozen=True, kw_only=True, slots=True)
class Outcome:
    status: Status
    reason: str
    format: str
    containers: tuple[str, ...]
    errors: int
    repairs: int
    problems: tuple[Problem, ...]
    body_bytes: int
    # What the stream raised, if it did.
    interruption: IdolError | None


class Reader:
    """Reads one distribution. Its `mend` must be that of the scan that it feeds."""

    def __init__(
        self,
        settings: ReadingSettings,
        *,
        threads: int = 1,
        fetch_document: Callable[[str], bytes] | None = None,
    ) -> None:
        self._ledger = Ledger(settings)
        self._threads = threads
        self._documents = 0

    def mend(self, rejected: Any) -> bytes | None:
        self._ledger.record(Kind.ERROR, rejected.reason, rejected.document, "", rejected.line, rejected.text)
        return None

    def read_body(self, stream: Stream, sink: Sink, *, base: str, hint: str = "") -> Outcome:
        body = source = Source(self._chunks(stream))
        containers = []
        for magic, name, unpack in ((b"\x1f\x8b", "gzip", gunzip), (b"BZh", "bzip2", bunzip2)):
            if source.peek(3).startswith(magic):
                source = Source(unpack(source, self._threads))
                containers.append(name)
        self._documents += 1
        syntax = self._parse(source, sink, base)
        sink.drain()
        if source.failure:
            self._ledger.record(Kind.ERROR, str(source.failure), 0, "")
        errors = self._ledger.counts[Kind.ERROR]
        status = Status.OK if sink.triples else Status.EMPTY
        reason = "" if sink.triples else "it holds no triples"
        if errors:
            status = Status.PARTIAL if sink.triples else Status.FAILED
            reason = self._ledger.first(Kind.ERROR)[0].message
        return Outcome(
            status=status,
            reason=reason,
            format=syntax,
            containers=tuple(containers),
            errors=errors,
            repairs=0,
            problems=self._ledger.problems(),
            body_bytes=self._ledger.body_bytes,
            interruption=body.failure,
        )

    def _chunks(self, stream: Stream) -> Iterator[bytes]:
        while chunk := stream.read(BLOCK):
            self._ledger.body_bytes += len(chunk)
            yield chunk

    def _parse(self, source: Source, sink: Sink, base: str) -> str:
        if source.peek(3) == b"\xef\xbb\xbf":
            source.read(3)
        head = source.peek(2**16).lstrip()
        if head.startswith((b"<?xml", b"<!", b"<rdf:")):
            name, syntax = "rdf/xml", pyoxigraph.RdfFormat.RDF_XML
        elif head.startswith((b"{", b"[")):
            name, syntax = "json-ld", pyoxigraph.RdfFormat.JSON_LD
        elif re.search(rb"(?im)^\s*@?(prefix|base) |;\s*$", head):
            name, syntax = "turtle", pyoxigraph.RdfFormat.TRIG
        else:
            rest = b""
            for chunk in source:
                lines, _, rest = (rest + chunk).rpartition(b"\n")
                sink.feed(lines + b"\n", self._documents)
            sink.feed(rest, self._documents)
            return "n-triples"
        try:
            quads = pyoxigraph.parse(b"".join(source), syntax, base_iri=base)
            sink.feed(
                pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_QUADS) or b"", self._documents
            )
        except SyntaxError as error:
            self._ledger.record(Kind.ERROR, error.msg, self._documents, "", error.lineno or 0)
        return name
