"""The steps that turn the catalogue into readings."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from idol.fetch.client import Client
from idol.fetch.errors import FetchError
from idol.ingest.cost import cost_of, known_size
from idol.model.catalogue import Distribution
from idol.model.keys import KeyRange
from idol.model.reading import Reading, Status
from idol.read.body import Reader
from idol.scan.scan import Scan
from idol.steps import Context, Step
from idol.store.tables import DISTRIBUTIONS, READINGS

ACCEPT = (
    "application/n-triples, application/n-quads, text/turtle;q=0.9, application/trig;q=0.9, "
    "application/rdf+xml;q=0.8, text/n3;q=0.7, application/ld+json;q=0.6, */*;q=0.1"
)
_WORTH_THREADS = 2**24


@dataclass(frozen=True, slots=True)
class Batch:
    keys: tuple[str, ...]
    # From this cost up, a distribution is worked on by every core.
    large: int


def _plan_skips(context: Context) -> Iterator[KeyRange]:
    return context.store[DISTRIBUTIONS].ranges(20_000)


def _record_skips(context: Context, keys: KeyRange) -> None:
    context.store[READINGS].put_many(
        (key, Reading(status=Status.SKIPPED, reason=distribution.skip_reason, run=context.job.id))
        for key, distribution in context.store[DISTRIBUTIONS].items(keys)
        if distribution.skip_reason
    )


def _plan_batches(context: Context) -> list[Batch]:
    costs = []
    for key, distribution in context.store[DISTRIBUTIONS].items():
        if not distribution.skip_reason:
            size = known_size(distribution, None)
            costs.append((cost_of(distribution.url, size), key))
            context.count("distributions_planned", 1)
            context.count("bytes_planned", size or 0)
    loads = [0] * context.job.workers
    batches: list[list[str]] = [[] for _ in loads]
    for cost, key in sorted(costs, reverse=True):
        lightest = loads.index(min(loads))
        loads[lightest] += cost
        batches[lightest].append(key)
    large = max(sum(loads) // (2 * len(loads)), _WORTH_THREADS)
    return [Batch(tuple(keys), large) for keys in batches if keys]


def _read_batch(context: Context, batch: Batch) -> None:
    with Client(context.settings.network) as client:
        for key in batch.keys:
            if distribution := context.store[DISTRIBUTIONS].get(key):
                try:
                    reading = _read(context, client, distribution, batch.large)
                except FetchError as error:
                    reading = Reading(status=Status.FAILED, reason=str(error), dead=True)
                now = context.job.as_of
                context.store[READINGS].put(
                    key, replace(reading, read_at=now, checked_at=now, run=context.job.id)
                )
                context.count("distributions", 1)
                context.count("bytes", reading.body_bytes)
                context.count("triples", reading.counts.triples)
                context.count("failed", reading.status is Status.FAILED)


def _read(context: Context, client: Client, distribution: Distribution, large: int) -> Reading:
    with client.open(distribution.url, trusted=distribution.trusted, accept=ACCEPT) as body:
        cores = min(context.job.workers, os.cpu_count() or 1)
        threads = cores if cost_of(distribution.url, body.size) >= large else 1
        reader = Reader(context.settings.reading, threads=threads)
        with Scan(context.settings.scan, mend=reader.mend, threads=threads) as scan:
            outcome = reader.read_body(body.stream, scan, base=body.url, hint=body.media_type)
            reading = Reading(
                status=outcome.status,
                reason=outcome.reason,
                accessible=True,
                format=outcome.format,
                containers=outcome.containers,
                body_bytes=outcome.body_bytes,
                etag=body.etag,
                last_modified=body.last_modified,
                server_date=body.date,
                errors=outcome.errors,
                repairs=outcome.repairs,
                problems=outcome.problems,
            )
            if outcome.status not in (Status.OK, Status.PARTIAL):
                return reading
            name = "scans/" + hashlib.sha256(f"{distribution.key} {context.job.id}".encode()).hexdigest()[:32]
            result = scan.finish(context.store.blobs, name)
            blob = name if result.counts.triples else ""
            return replace(reading, counts=result.counts, digest=result.digest, blob=blob)


STEPS: tuple[Step[Any], ...] = (
    Step("note what is skipped", _plan_skips, _record_skips),
    Step("read distributions", _plan_batches, _read_batch),
)
