import pytest

from idol.freshness.history_file import read_histories
from tests.support.histories import Portal


@pytest.fixture
def portal(store, make_context):
    return Portal(store, make_context)


@pytest.fixture(scope="session")
def real_histories(shared_data):
    return list(read_histories(shared_data / "histories.tsv").values())
