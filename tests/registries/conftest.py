import pytest

from tests.support.web import WebServer


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture(scope="session")
def recordings(shared_data):
    return shared_data / "registries"
