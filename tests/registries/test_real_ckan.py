"""Against the CKAN that scripts/services starts."""

import uuid

import pytest
import requests

from idol.registries.sources import make_source
from tests.support.harvest import harvest
from tests.support.services import running

PACKAGES = 12


@pytest.fixture(scope="module")
def ckan():
    """An organisation of its own with twelve public packages and a private one."""
    facts = running("ckan") | {"organisation": f"harvest-{uuid.uuid4().hex[:8]}"}

    def act(action, **fields):
        url = f"{facts['url'].rstrip('/')}/api/3/action/{action}"
        reply = requests.post(url, json=fields, headers={"Authorization": facts["token"]}, timeout=120)
        assert reply.ok, reply.text

    act("organization_create", name=facts["organisation"], title="Survey Office")
    for number in range(PACKAGES + 1):
        act(
            "package_create",
            name=f"{facts['organisation']}-{number}",
            owner_org=facts["organisation"],
            private=number == PACKAGES,
            notes="Lighthouses" if number == 3 else "Harbours",
            license_id="cc-by",
            tags=[{"name": "odd one" if number % 2 else "even"}],
            extras=[{"key": "triples", "value": "1,200"}],
            resources=[{"url": f"http://example.org/{number}.nt.gz", "format": "gzip:ntriples"}],
        )
    return facts | {"act": act}


def source(ckan, **options):
    return make_source("ckan", ckan["url"], options={"organisation": ckan["organisation"]} | options)


def test_every_page_arrives_with_its_fields(store, ckan):
    catalogue = harvest(store, source(ckan), page_size=5)
    assert (len(catalogue.distributions), catalogue.reason) == (PACKAGES, "")
    for dataset in catalogue.datasets:
        assert (dataset.publisher, dataset.declared_triples) == ("Survey Office", 1200)
        assert "cc-by" in dataset.licence and dataset.modified
    assert {(each.format, each.compression) for each in catalogue.listings} == {("n-triples", "gzip")}


@pytest.mark.parametrize(
    ("options", "found"),
    [({"tag": "odd one"}, 6), ({"query": "lighthouses"}, 1), ({"tag": 'x" OR "even'}, 0)],
)
def test_the_portal_applies_the_filters(store, ckan, options, found):
    catalogue = harvest(store, source(ckan, **options))
    assert (len(catalogue.datasets), catalogue.reason) == (found, "")


def test_a_query_that_solr_rejects_has_the_portals_reason(store, ckan):
    assert "Search" in harvest(store, source(ckan, query="title:(")).reason


def test_a_token_shows_the_private_package_until_it_is_deleted(store, ckan, monkeypatch):
    monkeypatch.setenv("CKAN_TOKEN", ckan["token"])
    private = source(ckan, token_env="CKAN_TOKEN")
    assert len(harvest(store, private, page_size=5).datasets) == PACKAGES + 1
    ckan["act"]("package_delete", id=f"{ckan['organisation']}-{PACKAGES}")
    assert list(harvest(store, private, page_size=5).removed) == [f"http://example.org/{PACKAGES}.nt.gz"]
