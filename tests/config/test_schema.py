import runpy
from datetime import UTC, datetime

import pytest

from idol.config.schema import all_settings, find_setting
from idol.errors import ConfigError
from tests.support.command import ROOT


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("scan.memory", "512MB", 2**29),
        ("scan.memory", "1.5 GiB", 3 * 2**29),
        ("scan.memory", 2**30, 2**30),
        ("network.timeout", "500ms", 0.5),
        ("network.timeout", 3, 3.0),
        ("network.retries", " 4", 4),
        ("reading.strict", "Yes", True),
        ("overlap.plan", "merge", "merge"),
        ("run.beam", "--one", ("--one",)),
        ("run.store", "mongodb://host/db", "mongodb://host/db"),
        ("run.as_of", "2026-01-31", datetime(2026, 1, 31, tzinfo=UTC)),
        ("run.as_of", "2026-01-31 12:00+01:00", datetime(2026, 1, 31, 11, tzinfo=UTC)),
    ],
)
def test_spellings(name, written, value):
    assert find_setting(name).read(written) == value


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("scan.memory", "lots", "a size"),
        ("scan.memory", "1MB", "at least 512MB"),
        ("network.timeout", "1,5", "seconds"),
        ("network.retries", 1.5, "a whole number"),
        ("network.retries", True, "a whole number"),
        ("freshness.stale_below", "nan", "at least 0"),
        ("freshness.stale_below", 2, "at most 1"),
        ("overlap.plan", "fast", "one of auto, bloom, merge"),
        ("reading.strict", "maybe", "true or false"),
        ("run.out", 3, "text"),
        ("run.as_of", 2026, "a time"),
    ],
)
def test_a_wrong_value_says_what_is_expected(name, written, expected):
    with pytest.raises(ConfigError, match=f"expected {expected}"):
        find_setting(name).read(written)


def test_every_default_reads_back_from_its_spelling():
    for setting in all_settings().values():
        if setting.default is not None and not setting.is_list:
            assert setting.read(setting.spell(setting.default)) == setting.default, setting.name


def test_the_manual_lists_every_setting():
    script = runpy.run_path(str(ROOT / "scripts/list-settings"))
    assert script["PAGE"].read_text() == script["current_page"](), "run scripts/list-settings"
