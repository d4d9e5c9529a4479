from contextlib import ExitStack

import pytest

from idol.config.network import NetworkSettings
from idol.fetch.client import Client
from tests.support.web import WebServer, without_proxies


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    without_proxies(monkeypatch)


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def other():
    """A second host."""
    with WebServer("127.0.0.2") as server:
        yield server


@pytest.fixture
def make_client():
    with ExitStack() as clients:

        def make(named=(), hosts=None, **settings):
            settings = NetworkSettings(**{"backoff": 0, "timeout": 10} | settings)
            return clients.enter_context(Client(settings, named=named, hosts=hosts))

        yield make


@pytest.fixture
def get(make_client):
    """Reads a URL that the user named with a new client; keywords are its settings."""

    def get(url, trusted=True, **settings):
        with make_client(**settings).open(url, trusted=trusted) as body:
            return body.stream.read()

    return get
