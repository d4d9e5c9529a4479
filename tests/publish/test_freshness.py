import math

import pytest

from tests.support.harvests import package, resource, run, serve_portal
from tests.support.histories import day


def table(web, name, created=None, modified=None):
    dates = {"created": created, "last_modified": modified}
    known = {field: day(on).isoformat() for field, on in dates.items() if on is not None}
    return resource(web.url(f"/{name}.csv"), "CSV", **known)


def test_datasets_portals_and_sources_have_a_mean_and_its_coverage(tmp_path, web):
    shared = table(web, "a", 0, 50)
    packages = [
        package("mixed", shared, table(web, "b", 0, 100), table(web, "undated"), table(web, "neither")),
        package("again", shared),
        package("unknown", table(web, "nothing")),
    ]
    outputs = run(tmp_path, serve_portal(web, packages), as_of=day(100))
    mean = pytest.approx((math.exp(-1) + 1) / 2, rel=1e-5)

    datasets = {
        row["dataset"]: (row["freshness"], row["freshness_coverage"]) for row in outputs.rows("datasets.csv")
    }
    assert tuple(map(float, datasets["mixed"])) == (mean, 0.5)
    assert datasets["unknown"] == ("", "0.0")
    (portal,) = outputs.rows("portals.csv")
    assert (float(portal["freshness"]), portal["freshness_known"], portal["resources"]) == (mean, "2", "5")
    summary = outputs.summary["freshness"]
    for figures in (summary, *summary["sources"]):
        assert (figures["mean"], figures["coverage"], figures["stale"]) == (mean, 0.4, 1)
        assert figures["bases"] == {"history": 0, "declared": 0, "timestamps": 2, "portal": 0}
    assert summary["hosting"][-1] == {"local": "1", "portals": 1, "resources": 5}
    measured = outputs.select("SELECT ?c { [] dqv:isMeasurementOf idol:meanFreshness ; idol:coverage ?c }")
    assert sorted(float(coverage) for (coverage,) in measured) == [0.4, 0.4, 0.4, 0.5, 1]


def test_a_rhythm_reaches_the_table_the_summary_and_the_dump(tmp_path, web):
    packages = [package(f"p{n}", table(web, n, n // 4 + 9.5 / 24)) for n in range(140)]
    outputs = run(tmp_path, serve_portal(web, packages), as_of=day(100))
    rates = {(row["weekday"], row["hour"]): row["rate"] for row in outputs.rows("rhythms.csv")}
    assert (len(rates), rates["", "9"], rates["Sun", "9"], rates["Sun", "10"]) == (
        24 + 168,
        "4.0",
        "4.0",
        "0.0",
    )
    (dynamics,) = outputs.summary["dynamics"]
    assert dynamics["creations"]["weekdays"] == [4] * 7
    assert (dynamics["changes"]["day"], dynamics["chain"]["limiting"]) == (None, {})
    ((weekly,),) = outputs.select("SELECT ?n { [] dqv:isMeasurementOf idol:creationsPerWeek ; dqv:value ?n }")
    assert float(weekly) == 28
