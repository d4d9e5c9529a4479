"""The schemas and outlinks that scans hold."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from idol.beam.conversion import make_row, scanned_of
from idol.beam.rows import CardinalityRow, OutlinkRow, PatternRow
from idol.beam.transform import WorkspaceTransform
from idol.job import Context
from idol.scan.blob import open_scan

_ROWS = {"patterns": PatternRow, "cardinalities": CardinalityRow, "outlinks": OutlinkRow}


class SchemaResults(dict[str, beam.PCollection]):
    patterns = property(lambda self: self["patterns"])
    cardinalities = property(lambda self: self["cardinalities"])
    outlinks = property(lambda self: self["outlinks"])


class ReadSchema(WorkspaceTransform):
    """Gives what `Scan` has counted already. A lean scan has no rows."""

    part = "read"

    def expand(self, scans: beam.PCollection) -> SchemaResults:
        self.check_input(scans, beam.PCollection, "the PCollection that Scan gives")
        tables = scans | self.steps(scans.pipeline).each("read schemas", _tables)
        return SchemaResults(
            (name, tables | name >> beam.FlatMap(_rows, name).with_output_types(row))
            for name, row in _ROWS.items()
        )


def _tables(context: Context, row: Any) -> Iterator[tuple[str, str, dict[str, list[Any]]]]:
    scanned = scanned_of(row)
    if scanned.distribution.skip_reason or not (scanned.reading and scanned.reading.blob):
        return
    with open_scan(context.store.blobs, scanned.reading.blob) as scan:
        schema = scan.schema()
    if schema:
        tables: dict[str, list[Any]] = {
            "patterns": [tuple(each) for each in schema.patterns],
            "cardinalities": [tuple(each) for each in schema.cardinalities],
            "outlinks": [tuple(each) for each in schema.outlinks.by_fqdn()],
        }
        yield row.url, row.graph, tables


def _rows(element: tuple[str, str, dict[str, list[Any]]], name: str) -> Iterator[tuple[Any, ...]]:
    url, graph, tables = element
    return (make_row(_ROWS[name], url, graph, *values) for values in tables[name])
