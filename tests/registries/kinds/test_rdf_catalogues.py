"""The kinds whose catalogue is RDF: DCAT, VoID, DataID, the LOD Cloud of 2014, LOV and LOD Laundromat."""

import gzip
import io
import json
import tarfile
from urllib.parse import quote_plus

import pytest

from idol.model.catalogue import Access
from idol.registries.sources import make_source
from tests.support.catalogues import PREFIXES, lov_dump
from tests.support.harvest import harvest, package, save_packages
from tests.support.ingesting import nested_term


def dataset(name):
    return f":{name} a dcat:Dataset ; dcat:distribution [ dcat:downloadURL :{name}.nt ] .\n"


def parents(catalogue):
    return {each.id.rpartition("/")[2]: each.parent.rpartition("/")[2] for each in catalogue.datasets}


@pytest.mark.parametrize("style", ["paged", "partial"])
def test_recorded_hydra_pages_are_followed(store, web, recordings, style):
    def serve(call):
        page = recordings / f"dcat/handwritten.{style}-collection-{call.query.get('page', 1)}.jsonld"
        call.reply(200, page.read_text().replace("http://data.test.org", web.url()))

    catalogue = harvest(store, "dcat:" + web.route("/catalog.jsonld", serve))
    assert (len(catalogue.datasets), catalogue.reason) == (4, "")


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (PREFIXES + dataset("b") + "<> hydra:next <1> .", "page 2 links back to an earlier page"),
        (PREFIXES + dataset("a") + "<> hydra:next <3> .", "page 2 repeats the datasets"),
        (PREFIXES + ":x dct:title 'Maintenance' .", "page 2: the document is RDF, but describes no dataset"),
        ("<!DOCTYPE html><html><body>Log in</body></html>", "page 2: "),
        ("", "page 2: the reply is empty"),
    ],
    ids=["loop", "repeat", "other RDF", "HTML", "empty"],
)
def test_a_fault_in_hydra_paging_has_a_reason_and_earlier_pages_are_kept(store, web, second, reason):
    web.put("/2", second)
    catalogue = harvest(store, "dcat:" + web.put("/1", PREFIXES + dataset("a") + "<> hydra:next <2> ."))
    assert reason in catalogue.reason
    assert "a.nt" in catalogue.names()


EMPTY_PAGE = PREFIXES + "<> a dcat:Catalog ; hydra:next <{}> ."


@pytest.mark.parametrize(
    ("third", "names", "reason"),
    [
        (PREFIXES + dataset("c"), ["a.nt", "c.nt"], "page 2 is empty, though more follow"),
        (EMPTY_PAGE.format(4), ["a.nt"], ""),
        (None, ["a.nt"], ""),
    ],
    ids=["a gap", "endless", "a dead link"],
)
def test_an_empty_page_is_the_end_only_if_nothing_follows(store, web, third, names, reason):
    web.put("/2", EMPTY_PAGE.format(3))
    if third:
        web.put("/3", third)
    catalogue = harvest(store, "dcat:" + web.put("/1", PREFIXES + dataset("a") + "<> hydra:next <2> ."))
    assert (catalogue.names(), catalogue.reason) == (names, reason)
    assert not web.requests("/4")


def test_a_remote_page_gets_no_trust_from_the_local_one_that_links_to_it(store, web, tmp_path):
    def dump(name):
        return f"{PREFIXES} :{name} void:dataDump <{tmp_path.as_uri()}/{name}.nt>"

    web.put("/2", f"{dump('theirs')}, <beside.nt> ; hydra:next <{tmp_path.as_uri()}/3.ttl> .")
    (tmp_path / "1.ttl").write_text(f"{dump('mine')} ; hydra:next <{web.url('/2')}> .")
    (tmp_path / "3.ttl").write_text(f"{dump('third')} .")
    catalogue = harvest(store, f"dcat:{tmp_path}/1.ttl")
    assert catalogue.names(lambda each: each.trusted) == ["beside.nt", "mine.nt"]
    assert catalogue.names(lambda each: not each.trusted) == ["theirs.nt"]
    assert "page 3: refused" in catalogue.reason


def test_datasets_without_iris_get_the_same_ids_each_time(store, web):
    url = web.put("/c", PREFIXES + "[] a dcat:Dataset ; dcat:distribution [ dcat:accessURL :a.nt ], :b.nt .")
    catalogue = harvest(store, f"dcat:{url}")
    assert catalogue.names() == ["a.nt", "b.nt"]
    assert harvest(store, f"dcat:{url}") == catalogue


def test_a_term_that_nests_without_end_costs_only_its_line(store, web):
    dump = b"<urn:a> <http://rdfs.org/ns/void#dataDump> <http://example.org/a.nt> .\n"
    lines = dump * 100 + b"<a:s> <a:p> " + nested_term(100_000) + b" .\n"
    assert harvest(store, "linghub:" + web.put("/dump.nt", lines)).names() == ["a.nt"]


def test_a_broken_line_costs_only_itself(store, web):
    lines = [
        f"<urn:{name}> <http://rdfs.org/ns/void#dataDump> <http://example.org/{name} 1.nt> ."
        for name in "abc"
    ]
    lines[1] = lines[1][:30]
    catalogue = harvest(store, "linghub:" + web.put("/dump.nt.gz", gzip.compress("\n".join(lines).encode())))
    assert catalogue.names() == ["a%201.nt", "c%201.nt"] and catalogue.reason


def test_void_is_found_at_the_well_known_address_with_subsets_near_and_far(store, web):
    description = """:all void:subset :near, :links, </far#it> ; void:sparqlEndpoint :query ;
        dct:title "All" ;
        void:classPartition [ a void:Dataset ; void:triples 1 ] .
    :near void:dataDump :near.nt ; void:triples 7 .
    :links a void:Linkset ; void:target :other . :other a void:Dataset ."""
    web.put("/.well-known/void", PREFIXES + description)
    web.put("/far", PREFIXES + "<#it> void:dataDump :far.nt . :all void:subset <#it> .")
    catalogue = harvest(store, f"void:{web.url()}")
    assert parents(catalogue) == {"all": "", "near": "all", "far#it": "all"}
    assert catalogue.distributions["http://example.org/query"].access is Access.ENDPOINT
    assert catalogue.dataset("http://example.org/all").title == "All"
    assert catalogue.dataset("http://example.org/near").declared_triples == 7


def test_a_circle_of_subsets_is_cut(store, web):
    url = web.put(
        "/v", PREFIXES + ":b void:subset :c . :c void:subset :a, :d . :a void:subset :b . :d void:subset :d ."
    )
    assert parents(harvest(store, f"void:{url}")) == {"a": "", "b": "a", "c": "b", "d": "c"}


def test_a_dataid_catalogue_leads_to_its_records_and_a_dead_one_costs_only_itself(store, web):
    web.put("/en.ttl", PREFIXES + "<> foaf:primaryTopic :en . :en void:subset :labels ." + dataset("labels"))
    index = web.put("/catalog.ttl", PREFIXES + "<> a dcat:Catalog ; dcat:record <de.ttl>, <en.ttl> .")
    catalogue = harvest(store, f"dataid:{index}")
    assert parents(catalogue) == {"en": "", "labels": "en"}
    assert "de.ttl: HTTP 404" in catalogue.reason


def test_a_databus_group_leads_to_the_last_version_of_each_artifact(store, web):
    def put(path, **node):
        return web.put(
            path, json.dumps({"@context": web.url("/databus/context.jsonld"), "@id": web.url(path)} | node)
        )

    part = {
        "@type": "Part",
        "downloadURL": "http://example.org/labels",
        "formatExtension": "ttl",
        "byteSize": 9,
    }
    put("/g/a/2024", **{"@type": "Version", "title": "Labels", "hasVersion": "2024", "distribution": part})
    versions = [{"@id": web.url(f"/g/a/{year}")} for year in (2024, 2023)]
    put("/g/a", **{"@type": "Artifact", "databus:hasVersion": versions})
    group = put("/g", **{"@type": "Group", "databus:hasArtifact": {"@id": web.url("/g/a")}})
    catalogue = harvest(store, f"dataid:{group}")
    assert ([each.title for each in catalogue.datasets], catalogue.reason) == (["Labels"], "")
    assert [(each.format, each.declared_bytes) for each in catalogue.listings] == [("turtle", 9)]


def test_a_databus_collection_is_a_query_for_files(store, web):
    files = [f"http://example.org/g/{path}" for path in ("a/1/x.ttl.bz2", "b/1/y.nt", "a/1/z.ttl.bz2")]
    query = "SELECT ?file WHERE { ?part <urn:file> ?file }"
    results = {"results": {"bindings": [{"file": {"type": "uri", "value": file}} for file in files]}}
    web.route(
        "/sparql",
        lambda call: call.reply(200, json.dumps(results if quote_plus(query).encode() in call.body else {})),
    )
    catalogue = harvest(store, "dataid:" + web.put("/me/collections/core", query))
    assert (len(catalogue.datasets), len(catalogue.distributions)) == (2, 3)


def test_the_lod_cloud_of_2014_is_an_archive_of_rdf_xml(store, web):
    member = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns:dcat="http://www.w3.org/ns/dcat#" xmlns:dct="http://purl.org/dc/terms/">
      <dcat:Dataset rdf:about="http://example.org/{0}"><dcat:distribution><dcat:Distribution rdf:nodeID="d">
        <dcat:accessURL rdf:resource="http://example.org/{0}.data"/>
        <dct:format><dct:IMT><rdf:value>{1}</rdf:value></dct:IMT></dct:format>
      </dcat:Distribution></dcat:distribution></dcat:Dataset></rdf:RDF>"""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, label in (("a", "text/turtle"), ("b", "example/rdf+xml")):
            content = member.format(name, label).encode()
            header = tarfile.TarInfo(f"{name}.rdf")
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    catalogue = harvest(store, "lodcloud:" + web.put("/metadata.tar.gz", packed.getvalue()))
    assert [(each.url[-6:], each.rdf) for each in catalogue.listings] == [("a.data", True), ("b.data", False)]


def test_lov_has_a_distribution_for_each_graph_and_holds_only_the_latest_download(store, web):
    for title in ("Old", "New"):
        url = web.put("/lov.nq.gz", dump := lov_dump(title))
        catalogue = harvest(store, f"lov:{url}")
    (distribution,), (listing,) = catalogue.distributions.values(), catalogue.listings
    assert (distribution.url, distribution.graph, distribution.access) == (url, "urn:v:a", Access.DUMP_GRAPH)
    assert [time.year for time in listing.versions] == [2010, 2020]
    assert [each.title for each in catalogue.datasets] == ["New"]
    assert list(store.blobs.names("harvest")) == [distribution.held]
    with store.blobs.open(distribution.held) as blob:
        assert blob.read(0, blob.size) == dump


LAUNDROMAT = f"""{PREFIXES}
<urn:1> llo:url <http://example.org/dir/a.nt> ; llo:md5 "{"1" * 32}" ; llo:triples 5 .
<urn:2> llo:url <http://example.org/dir/a.rdf> ; llo:md5 "{"2" * 32}" ; llo:triples 5 .
<urn:3> llo:url <http://example.org/all.zip> ; llo:md5 "{"3" * 32}" ;
    llo:containsEntry <urn:4>, <urn:5>, <urn:6> .
<urn:4> llo:md5 "{"4" * 32}" ; llo:triples 1 . <urn:5> llo:md5 "{"5" * 32}" ; llo:triples 2 .
<urn:6> llo:md5 "../../other" ; llo:triples 9 .
<urn:7> llo:url <http://other.example/dead.nt> ; llo:md5 "{"7" * 32}" ; llo:exception "404" .
"""


def test_the_laundromats_copies_are_read_from_a_mirror(store, web, tmp_path):
    source = make_source("laundromat", web.put("/dump", LAUNDROMAT), options={"download_base": str(tmp_path)})
    catalogue = harvest(store, source)
    archive = catalogue.distributions["http://example.org/all.zip"]
    assert archive.copies == tuple(f"{tmp_path.as_uri()}/{digit * 32}" for digit in "45")
    assert archive.copies_trusted and not archive.trusted
    assert catalogue.names(lambda each: each.spare_of) == ["a.rdf"]
    assert catalogue.names(lambda each: "no cleaned copy" in each.skip_reason) == ["dead.nt"]
    assert parents(catalogue) == {"example.org": "", "dir": "example.org", "other.example": ""}


def test_a_local_mirror_does_not_open_its_neighbours_to_a_remote_list(store, web, tmp_path):
    mirror = tmp_path / "mirror"
    metadata = f'{PREFIXES} <urn:1> llo:url "{mirror.as_uri()}/../other" ; llo:md5 "{"1" * 32}" .'
    source = make_source("laundromat", web.put("/dump", metadata), options={"download_base": str(mirror)})
    (distribution,) = harvest(store, source).distributions.values()
    assert distribution.copies_trusted and not distribution.trusted


def test_the_laundromat_borrows_from_a_ckan_entry_with_the_same_url(store, web, tmp_path):
    fields = {"title": "Places", "license_id": "cc-by", "author": "Survey Office"}
    lender = package("p", "http://example.org/all.zip", "http://example.org/dir/a.nt", **fields)
    catalogue = harvest(
        store, "laundromat:" + web.put("/dump", LAUNDROMAT), save_packages(tmp_path / "p.json", [lender])
    )
    borrowers = [each for each in catalogue.listings if each.origins.get("licence") == "borrowed"]
    assert [(each.title, each.licence, each.creator) for each in borrowers] == [tuple(fields.values())] * 2
    assert catalogue.dataset("example.org").origins == dict.fromkeys(
        ("title", "licence", "creator"), "borrowed"
    )
    assert catalogue.dataset("example.org/dir").licence == "", "a.rdf has no lender"
