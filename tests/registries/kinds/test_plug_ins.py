import re
from pathlib import Path

import pytest

from idol.errors import ConfigError
from idol.registries.sources import make_source
from tests.support.harvest import harvest

# The example in docs/sources.md is the plug-in that is tested.
MANUAL = Path(__file__).parents[3] / "docs/sources.md"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "url_list.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    info = tmp_path / "url_list-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: url-list\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[idol.registries]\nurl-list = url_list:UrlList\nlost = url_list:Lost\nwrong = os:getcwd\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_a_plug_in_is_a_kind_like_any_other(installed, store, web):
    url = web.put("/urls.txt", "http://example.org/a.nt\nhttp://example.org/a.ttl\nfile:///data/b.nt\n")
    catalogue = harvest(store, f"url-list:{url}")
    assert catalogue.names() == ["a.nt", "a.ttl", "b.nt"]
    assert catalogue.names(lambda each: each.spare_of) == ["a.ttl"]
    assert not catalogue.names(lambda each: each.trusted)


@pytest.mark.parametrize(
    ("kind", "message"),
    [("url-lst", "did you mean 'url-list'"), ("lost", "cannot load"), ("wrong", "not a Registry")],
)
def test_a_missing_or_broken_plug_in_is_named(installed, kind, message):
    with pytest.raises(ConfigError, match=message):
        make_source(kind, "http://example.org/")
