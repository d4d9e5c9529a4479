import pytest


@pytest.fixture(params=["fast", "careful"])
def either_parser(request, monkeypatch):
    """Also runs the test with pyoxigraph refusing every stretch, as it does near a flaw."""
    if request.param == "careful":
        for module in ("turtle", "rdfxml"):
            monkeypatch.setattr(f"idol.read.{module}.convert", lambda quads: (b"", False))
