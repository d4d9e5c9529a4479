import pytest

from tests.support.harvests import run, sample_folder, sample_portal
from tests.support.web import WebServer


@pytest.fixture
def web():
    with WebServer() as web:
        yield web


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The outputs of one run over the sample portal and folder."""
    folder = tmp_path_factory.mktemp("sample")
    with WebServer() as web:
        return run(folder, sample_portal(web), sample_folder(folder / "garden"))
