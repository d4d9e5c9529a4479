"""The servers that scripts/services has started."""

import pytest
import requests
from requests.auth import HTTPDigestAuth

from services.instance import Instance
from services.service import find_service


def running(name):
    """The `url` of a service, and whatever else it tells. Skips the test if the service does not run."""
    return Instance(find_service(name)).facts() or pytest.skip(f"needs `scripts/services start {name}`")


def put_graph(name, graph, n_triples):
    """Fill a graph of Oxigraph or Virtuoso, and return the URL of the endpoint. Tests share the server."""
    facts = running(name)
    reply = requests.put(
        facts["graph_store"],
        params={"graph": graph},
        data=n_triples,
        headers={"Content-Type": "text/turtle"},
        auth=HTTPDigestAuth(facts["user"], facts["password"]) if "user" in facts else None,
        timeout=120,
    )
    assert reply.ok, reply.text
    return facts["url"]
