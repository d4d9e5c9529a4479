import json
from datetime import UTC, datetime

import pytest

from idol.registries.sources import make_source
from tests.support.harvest import FakeCkan, harvest, package, save_packages, unread_sources
from tests.support.web import status

TEN = [package(f"d{number}") for number in range(10)]


@pytest.mark.parametrize("ending", ["", "/", "/api/3", "/api/action/package_search", "/dataset"])
def test_a_capped_site_under_a_sub_path_is_paged_to_its_end(store, web, ending):
    ckan = FakeCkan(web, TEN, "/katalog", cap=4)
    catalogue = harvest(store, ckan.source + ending)
    assert (len(catalogue.distributions), catalogue.reason) == (10, "")
    assert [(query["start"], query["sort"]) for query in ckan.queries] == [
        (start, "id asc") for start in ("0", "4", "8", "10")
    ]
    assert catalogue.dataset("d0").landing_page == f"{ckan.url}/dataset/d0"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (status(200, ""), "page 2: the reply is empty"),
        (status(200, "<!DOCTYPE html><p>Log in"), "page 2: the reply is HTML or XML, not JSON"),
        (status(200, '{"success": false, "error": {"message": "Solr is down"}}'), "false (Solr is down)"),
        (status(409, '{"error": {"__type": "Search Error", "message": "no"}}'), "(Search Error: no)"),
        (status(429, headers={"Retry-After": "0"}), "page 2: HTTP 429"),
        (status(504), "page 2: HTTP 504"),
        (status(200, '{"status": "maintenance"}'), "not CKAN's"),
        (status(200, '{"result": {"results": [{"name": "d4", "res'), "cut short"),
        (status(200, '{"result": {"count": 10, "results": []}}'), "counts 10 datasets, but gave 4"),
        (status(200, json.dumps({"result": {"results": TEN[3::-1]}})), "page 2 repeats an earlier page"),
    ],
)
def test_a_fault_in_paging_has_a_reason_and_earlier_pages_are_kept(store, web, fault, reason):
    ckan = FakeCkan(web, TEN, cap=4)
    ckan.faults[4] = fault
    catalogue = harvest(store, ckan.source)
    assert reason in catalogue.reason
    assert catalogue.names() == ["d0.nt", "d1.nt", "d2.nt", "d3.nt"]
    assert not unread_sources(store)


def choking(web, count, chokes):
    """`chokes` is given the numbers of a page's packages, and tells the status to fail with, if any."""
    ckan = FakeCkan(web, [package(f"d{number}") for number in range(count)])

    def search(call):
        start = int(call.query["start"])
        page = range(count)[start : start + int(call.query["rows"])]
        if code := chokes(page):
            return call.reply(code)
        return ckan.reply(call, ckan.packages[page.start : page.stop])

    web.route("/api/3/action/package_search", search)
    return ckan.source


def test_a_portal_that_is_too_slow_for_large_pages_is_asked_for_smaller_ones(store, web):
    catalogue = harvest(store, choking(web, 250, lambda page: len(page) > 100 and 504))
    assert (len(catalogue.datasets), catalogue.reason) == (250, "")
    assert [logged.status for logged in web.log] == [504, 504, 200, 200, 200, 200]


@pytest.mark.parametrize("broken", [{123}, {123, 124}, {3, 249}])
def test_records_that_the_server_cannot_write_cost_only_themselves(store, web, broken):
    catalogue = harvest(store, choking(web, 250, lambda page: broken.intersection(page) and 500))
    assert {each.id for each in catalogue.datasets} == {f"d{n}" for n in range(250) if n not in broken}
    assert catalogue.reason.startswith(f"the server fails on its record number {min(broken) + 1}: HTTP 500")
    assert len(web.log) < 60


@pytest.mark.parametrize("first_broken", [0, 100])
def test_a_server_that_fails_on_everything_is_soon_left(store, web, first_broken):
    catalogue = harvest(store, choking(web, 250, lambda page: page.stop > first_broken and 500))
    assert len(catalogue.datasets) == first_broken
    assert "HTTP 500" in catalogue.reason and "record" not in catalogue.reason
    assert len(web.log) < 20


def test_a_trial_run_asks_for_a_small_page(store, web):
    ckan = FakeCkan(web, TEN)
    harvest(store, ckan.source, max_distributions=3)
    assert [query["rows"] for query in ckan.queries] == ["100"]


def test_a_rejected_query_is_not_taken_for_a_portal_without_search(store, web):
    ckan = FakeCkan(web, TEN)
    ckan.faults[0] = status(400, '{"success": false, "error": {"message": "Search Query is invalid"}}')
    assert "Search Query is invalid" in harvest(store, ckan.source).reason
    assert len(web.log) == 1


def test_a_passing_429_costs_nothing(store, web):
    ckan = FakeCkan(web, TEN, cap=4)
    ckan.faults[4] = lambda call: ckan.faults.clear() or call.reply(429, headers={"Retry-After": "0"})
    catalogue = harvest(store, ckan.source)
    assert (len(catalogue.distributions), catalogue.reason) == (10, "")


def test_a_portal_that_shifts_while_paged_is_not_taken_for_whole(store, web):
    ckan = FakeCkan(web, list(TEN), cap=4)
    ckan.faults[4] = lambda call: ckan.packages.pop(0) and ckan.reply(call, ckan.packages[4:8])
    assert harvest(store, ckan.source).reason == "the registry counts 10 datasets, but gave 9"


def test_a_site_that_is_no_ckan_is_an_unread_source(store, web):
    harvest(store, f"ckan:{web.url()}")
    assert "HTTP 404" in unread_sources(store)["ckan:127.0.0.1"]


def test_bad_records_cost_only_themselves(store, tmp_path):
    odd = package(
        "odd\x1e\ud800", title=["\udfff"], tags=7, extras="x", organization=3, resources=[5, {"url": {}}]
    )
    catalogue = harvest(
        store, save_packages(tmp_path / "p.json", [TEN[0], None, {"title": "?"}, odd, TEN[1]])
    )
    assert catalogue.names() == ["d0.nt", "d1.nt"]
    assert catalogue.reason == "a package has neither a name nor an id (and 1 more)"
    assert catalogue.dataset("odd%1E%D800").unusable_links == 2


def test_the_fields_of_a_package(store, tmp_path):
    resource = {"url": "http://example.org/q", "format": "api/sparql", "size": "12", "url_type": "upload"}
    record = package(
        "d",
        title="",
        title_translated={"fr": "Lieux", "en": "Places"},
        notes={"de": "Orte"},
        license_id="cc-by",
        author="Survey Office",
        metadata_modified="2023-01-30T11:15:06",
        update_frequency="weekly",
        extras=[{"key": "triples", "value": "1,648"}, {"key": "sparql_graph_name", "value": "urn:g"}],
        resources=[resource, {"url": "http://example.org/old.nt", "state": "deleted"}],
    )
    catalogue = harvest(store, save_packages(tmp_path / "p.json", [record]))
    (dataset,), (listing,) = catalogue.datasets, catalogue.listings
    assert (dataset.title, dataset.description, dataset.licence) == ("Places", "Orte", "cc-by")
    assert (dataset.creator, dataset.frequency, dataset.declared_triples) == ("Survey Office", "weekly", 1648)
    assert dataset.modified == datetime(2023, 1, 30, 11, 15, 6, tzinfo=UTC)
    assert (listing.graph, listing.declared_bytes, listing.uploaded) == ("urn:g", 12, True)


def test_filters_are_left_to_the_portal(store, web):
    ckan = FakeCkan(web, TEN)
    source = make_source("ckan", ckan.url, options={"tag": 'a" OR *:*'})
    assert len(harvest(store, source, query="birds", organisation="trust").datasets) == 10
    assert (ckan.queries[0]["q"], ckan.queries[0]["fq"]) == (
        "birds",
        r'+tags:"a\" OR *:*" +organization:"trust"',
    )


def test_the_token_comes_from_the_environment_and_is_not_stored(store, web, monkeypatch):
    source = make_source("ckan", FakeCkan(web, TEN).url, options={"token_env": "PORTAL_TOKEN"})
    assert "PORTAL_TOKEN does not hold a token" in harvest(store, source).reason
    monkeypatch.setenv("PORTAL_TOKEN", "s3cret")
    assert "s3cret" not in repr(harvest(store, source))
    assert {logged.headers["Authorization"] for logged in web.log} == {"s3cret"}


def test_dkan_is_listed_without_package_search(store, web):
    web.put("/api/3/action/package_list", json.dumps({"result": [each["name"] for each in TEN]}))
    web.put("/api/3/action/current_package_list_with_resources", json.dumps({"result": [TEN]}))
    catalogue = harvest(store, f"ckan:{web.url()}")
    assert (len(catalogue.datasets), catalogue.reason) == (10, "")
    assert [
        each.id for each in harvest(store, make_source("ckan", web.url(), options={"query": "d3"})).datasets
    ] == ["d3"]
