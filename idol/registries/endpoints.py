"""Asking the endpoints that catalogues list for their graphs."""

from dataclasses import replace

from idol.fetch.client import Client
from idol.fetch.errors import FetchError
from idol.model.keys import CHILD, KeyRange
from idol.registries.tables import ENDPOINTS, GRAPHS, HARVEST, LATEST, Graphs, Harvest
from idol.registries.values import key_text
from idol.store.store import Store


def listed_endpoints(store: Store) -> list[str]:
    keys = store[ENDPOINTS].keys()
    return sorted({key.partition(CHILD)[0] for key in keys})


def list_graphs(store: Store, client: Client, harvest: Harvest, url: str) -> None:
    """Unless the endpoint lists them all, the graphs that it had before stay."""
    trusted = any(store[ENDPOINTS].values(KeyRange.children_of(url)))
    graphs = _ask(client, url, trusted, harvest.settings.max_graphs)
    earlier = store[GRAPHS].get(url)
    if graphs.failure and earlier:
        names = sorted({*earlier.names, *graphs.names})[: harvest.settings.max_graphs]
        graphs = replace(graphs, names=tuple(names))
    if graphs != earlier:
        # In this order, so that a kill in between cannot leave the catalogue behind unnoticed.
        store[HARVEST].put(LATEST, replace(harvest, whole=False))
        store[GRAPHS].put(url, graphs)


def _ask(client: Client, url: str, trusted: bool, most: int) -> Graphs:
    # It brings numpy, which a harvest has no other need of.
    from idol.fetch.sparql import Endpoint

    names: set[str] = set()
    failure = ""
    try:
        for name in Endpoint(client, url, trusted=trusted).graphs():
            if len(names) == most:
                failure = (
                    f"it has more graphs than harvest.max_graphs ({most:,}); name it with `sparql:` for all"
                )
                break
            names.add(key_text(name))
    except FetchError as error:
        failure = f"cannot list its graphs: {error}"
    return Graphs(names=tuple(sorted(names)), failure=failure)
