from collections import Counter

import pytest

from idol.model.catalogue import Dataset, Listing, Origin
from idol.model.reading import Reading, Status
from idol.model.statistics import Counts
from idol.publish import grades
from idol.publish.grades import Found
from tests.support.harvests import labels, package, resource, run, sample_folder, serve_portal
from tests.support.web import WebServer

TEN = labels(range(10))
TURTLE = "@prefix x: <http://x.test/> .\nx:a x:b x:c .\n"
GOOD = {"title": "T", "notes": "N", "author": "A", "license_title": "L", "metadata_created": "2020-01-01"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    with WebServer() as web:
        packages = [
            package(
                "good", resource(web.put("/good.nt", TEN), size=len(TEN)), extras={"triples": 11}, **GOOD
            ),
            package(
                "hidden",
                title="T",
                extras={
                    "dump": web.put("/hidden.nt", TEN),
                    "Licença": "L",
                    "Descrição": "D",
                    "Fonte": "F",
                },
            ),
            package(
                "untrue",
                resource(web.put("/syntax.rdf", TURTLE), "RDF/XML"),
                resource(web.put("/size.nt", TEN), size=2 * len(TEN)),
                extras={"triples": 1000},
                **GOOD | {"metadata_modified": "2019-01-01"},
            ),
            package("dead", resource(web.url("/dead.nt")), extras={"triples": 1000}, **GOOD),
            package("unlabelled", resource(web.put("/data", TEN), "", license="L"), title="T"),
            package("table", resource(web.url("/table.csv"), "CSV"), resource("ask us")),
            package("bare"),
        ]
        return run(folder, serve_portal(web, packages), sample_folder(folder / "garden"))


def test_each_listed_url_has_its_grades(graded):
    groups = ("rdf", "access", "structure", "licence", "information", "provenance")
    rows = graded.by_name("quality.csv")
    assert {file: " ".join(row[group] for group in groups) for file, row in rows.items()} == {
        "good.nt": "true given given given given given",
        "hidden.nt": "true pattern pattern pattern pattern pattern",
        "syntax.rdf": "true given wrong given given wrong",
        "size.nt": "true given wrong given given wrong",
        "dead.nt": "true wrong given given given given",
        "data": "true given lacking given lacking lacking",
        "table.csv": "false given given lacking lacking lacking",
    }
    assert rows["size.nt"]["faults"] == (
        f"the size is said to be {2 * len(TEN):,}, and is {len(TEN)}|it was modified before it was issued"
    )


def test_a_triple_count_is_judged_only_against_all_of_the_dataset(graded):
    rows = {row["dataset"]: row for row in graded.rows("datasets.csv")}
    assert rows["untrue"]["faults"].startswith("the triple count is said to be 1,000, and is 11")
    assert [rows[name]["triple_count"] for name in ("good", "dead", "bare")] == [
        "pattern",
        "pattern",
        "lacking",
    ]
    assert (rows["table"]["unusable_links"], rows["plants"]["licence"]) == ("1", "")


def fractions(table):
    return {group: [f"{c['count']}/{c['of']}" for c in cells.values()] for group, cells in table.items()}


def test_table_5_counts_each_cell_in_its_unit(graded):
    table = graded.summary["table_5"]
    assert fractions(table["total"]["all"]) == {
        "access": ["1/7", "1/7", "1/6"],
        "structure": ["1/7", "1/7", "2/3"],
        "triple_count": ["4/7", "3/7", "1/2"],
        "licence": ["2/7", "1/7"],
        "information": ["3/7", "1/7"],
        "provenance": ["3/7", "1/7", "1/3"],
    }
    assert fractions(table["total"]["rdf"])["licence"] == ["0/5", "1/5"]
    assert fractions(table["total"]["rdf"])["access"] == ["0/5", "1/6", "1/6"]
    (portal,) = table["sources"]
    assert portal["all"] == table["total"]["all"]


def test_the_dump_has_the_same_cells_and_grades(graded):
    measured = graded.select(
        """SELECT ?resources ?group ?metric ?value { ?catalog prov:wasGeneratedBy [] .
           ?m dqv:computedOn ?catalog ; dqv:isMeasurementOf ?metric ; dqv:value ?value ;
              idol:group ?group ; idol:resources ?resources }"""
    )
    assert {row[:3]: float(row[3]) for row in measured} == {
        (resources, group, f"urn:idol:ns#{fault}Share"): cell["share"]
        for resources, table in graded.summary["table_5"]["total"].items()
        for group, cells in table.items()
        for fault, cell in cells.items()
    }
    structures = graded.select(
        "SELECT ?grade { [] dqv:isMeasurementOf idol:structureGrade ; dqv:value ?grade }"
    )
    assert Counter(grade for (grade,) in structures) == Counter(
        row["structure"] for row in graded.rows("quality.csv")
    )


@pytest.mark.parametrize("origin", [Origin.BORROWED, Origin.INFERRED])
def test_what_the_registry_did_not_give_is_lacking(origin):
    assert grades.found(Dataset(id="a", licence="L", origins={"licence": origin}), "licence") is Found.LACKING


def read_as(format):
    counts = Counts(triples=200, distinct_triples=100)
    return Reading(status=Status.OK, accessible=True, format=format, body_bytes=1000, counts=counts)


@pytest.mark.parametrize(
    ("declared", "format", "word"),
    [
        ({"declared_format": "text/turtle"}, "n-triples", "given"),
        ({"declared_format": "N-Triples"}, "turtle", "wrong"),
        ({"declared_format": "OWL"}, "json-ld", "given"),
        ({"declared_format": "HTML"}, "n-triples", "wrong"),
        ({"declared_format": "HTML"}, "rdfa", "given"),
        ({"declared_format": "XML"}, "rdf/xml", "given"),
        ({"declared_format": "zip"}, "turtle", "given"),
        ({"declared_bytes": 1100}, "turtle", "given"),
        ({"declared_bytes": 1101}, "turtle", "wrong"),
        ({"declared_bytes": 899}, "turtle", "wrong"),
        ({"declared_bytes": 5, "copies": ("http://copy.test/",)}, "turtle", "given"),
        ({"declared_triples": 95}, "turtle", "given"),
        ({"declared_triples": 210}, "turtle", "given"),
        ({"declared_triples": 150}, "turtle", "wrong"),
        ({"origins": {"declared_bytes": Origin.MALFORMED}}, "turtle", "wrong"),
    ],
)
def test_the_tolerances_of_structure(declared, format, word):
    assert grades.structure(Listing(url="http://a.test/", **declared), read_as(format)).word == word


def test_a_link_that_we_did_not_try_is_not_checked():
    refused = Reading(status=Status.FAILED, reason="a private address")
    assert grades.access(Listing(url="http://a.test/"), refused).faults is None
