"""Ask servers for headers alone: by HEAD, or by a GET that is closed unread."""

from collections.abc import Iterator, Mapping

from idol.fetch.body import Body
from idol.fetch.client import Client
from idol.fetch.crowd import in_parallel
from idol.fetch.errors import FetchError
from idol.fetch.shares import Errand, deal
from idol.ingest.fetcher import ACCEPT
from idol.steps import Context


def probe_all(context: Context, trusted: Mapping[str, bool]) -> Iterator[tuple[str, Body | FetchError]]:
    """Each URL of `trusted` with its answer, as they come."""
    settings = context.settings.network
    named = [source.location for source in context.job.sources]
    for share in deal((Errand(url, url) for url in trusted), 1, settings):
        with Client(settings, named=named, hosts=share.hosts) as client:

            def ask(errand: Errand, client: Client = client) -> Body | FetchError:
                try:
                    # With the Accept of a full read, so that both are told of the same representation.
                    return client.probe(errand.url, trusted=trusted[errand.url], accept=ACCEPT)
                except FetchError as error:
                    return error

            yield from ((errand.url, answer) for errand, answer in in_parallel(share, ask, settings))
