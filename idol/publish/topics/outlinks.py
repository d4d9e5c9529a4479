"""Publish the links to other hosts, harvested or not, as a table and as VoID linksets."""

from idol.model.schema import Outlink
from idol.publish.entries import Content, DistributionEntry, RunEntry, Topic
from idol.publish.iris import child_iri, external_iri, token
from idol.publish.namespaces import IDOL, RDF, VOID
from idol.publish.part import OutputPart
from idol.publish.tables import CsvFile

OUTLINKS_CSV = CsvFile.of("outlinks.csv", "url graph predicate fqdn triples")


def _tables(part: OutputPart, content: Content) -> None:
    if content.schema and (outlinks := content.schema.outlinks):
        names = content.distribution.url, content.distribution.graph
        part.add_rows(OUTLINKS_CSV, names, *outlinks.by_fqdn().columns())


def _distribution(entry: DistributionEntry) -> None:
    schema = entry.content.schema
    if not (schema and schema.outlinks):
        return
    stated = schema.outlinks.largest(entry.part.settings.publish.linksets)
    _describe_linksets(entry, stated)
    is_cut = len(stated) < schema.capped.get("outlinks", len(schema.outlinks))
    entry.describe((IDOL.cut, IDOL.outlinks if is_cut else None))
    entry.tally["outlinks"] += int(schema.outlinks.triples.sum())
    entry.tally["outlinks capped"] += "outlinks" in schema.capped
    entry.tally["outlink linksets cut"] += is_cut


def _describe_linksets(entry: DistributionEntry, rows: list[Outlink]) -> None:
    triples = entry.part.triples
    targets = {row.uri_space: child_iri(entry.node, "target", token(row.uri_space)) for row in rows}
    for uri_space, target in targets.items():
        triples.describe(target, (RDF.type, VOID.Dataset), (VOID.uriSpace, uri_space))
    triples.describe_many(
        entry.node,
        IDOL.outlinks,
        "outlinks",
        [token(f"{row.predicate} {row.uri_space}") for row in rows],
        (RDF.type, [VOID.Linkset] * len(rows)),
        (VOID.subjectsTarget, [entry.node] * len(rows)),
        (VOID.objectsTarget, [targets[row.uri_space] for row in rows]),
        (VOID.linkPredicate, [external_iri(row.predicate) for row in rows]),
        (VOID.triples, [row.triples for row in rows]),
    )


def _run(entry: RunEntry) -> None:
    totals = entry.totals
    entry.summary["outlinks"] = {
        "triples": totals["outlinks"],
        "distributions_capped": totals["outlinks capped"],
        "dump_cut": totals["outlink linksets cut"] > 0,
    }


TOPIC = Topic(files=(OUTLINKS_CSV,), tables=_tables, distribution=_distribution, run=_run)
