import pytest

from tests.support.histories import Portal


@pytest.fixture
def portal(store, make_context):
    return Portal(store, make_context)
