"""List the classes and properties of a file, a distribution or a dataset, or write SHACL shapes.

  idol schema dump.ttl.gz --shacl shapes.ttl
  idol schema "Island species" --out out

Coverage is the share of a class's instances that have a property, and cardinality
its values per instance. A local file is read directly, unless --out or --store is given.
Any other name is looked up in the store, as by `idol show`; a URL that is not there is downloaded.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from idol.answers.names import UnknownName
from idol.answers.schema import NamedSchema, schema_in_store, schema_of_file
from idol.cli.options import (
    add_set_flag,
    add_setting_flags,
    file_or_stdin,
    flag_values,
    open_existing_store,
    positive,
)
from idol.cli.output.answers import add_answer_flags
from idol.cli.output.schema import schema_lines
from idol.cli.output.terminal import escape_controls, plural
from idol.config.locations import store_location
from idol.config.schema import with_values
from idol.config.settings import Settings
from idol.errors import machine_faults
from idol.schema.shapes import shacl
from idol.store.commits import read_last_commit

# The usual cap keeps a harvest's tables small. One file can have more.
_ROWS_OF_A_FILE = 1_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="FILE|DISTRIBUTION|DATASET", type=file_or_stdin, help="- is standard input"
    )
    parser.add_argument("--graph", default="", metavar="IRI", help="one named graph of a distribution")
    parser.add_argument("--shacl", type=Path, metavar="FILE", help="also write SHACL shapes, as Turtle")
    parser.add_argument(
        "--top", type=positive, default=10, metavar="N", help="classes, and properties of each (default: 10)"
    )
    add_answer_flags(parser)
    add_setting_flags(parser, "scan.memory", "reading.input_base")
    add_set_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = with_values(Settings(), {"scan.schema_rows": _ROWS_OF_A_FILE} | flag_values(arguments))
    with machine_faults():
        found = _find(arguments, settings)
        if arguments.shacl:
            arguments.shacl.write_text(shacl(found.schema), encoding="utf-8")
    if arguments.json:
        print(json.dumps(_as_json(found), indent=2))
    else:
        print("\n".join(map(escape_controls, [*_heading(found), *schema_lines(found.schema, arguments.top)])))
    return 0


def _find(arguments: argparse.Namespace, settings: Settings) -> NamedSchema:
    name, location = arguments.name, store_location(settings.run)
    is_file = Path(name).exists() and not Path(name).is_dir()
    names_store = not flag_values(arguments).keys().isdisjoint({"run.out", "run.store"})
    if not names_store and (is_file or not Path(location).exists()):
        return schema_of_file(name, settings)
    try:
        with open_existing_store(arguments) as store:
            return read_last_commit(store, lambda it: schema_in_store(it, name, arguments.graph))
    except UnknownName:
        if is_file or "://" in name:
            return schema_of_file(name, settings)
        raise


def _heading(found: NamedSchema) -> Iterator[str]:
    schema = found.schema
    classes = {row.subject_class for row in schema.cardinalities if row.subject_class}
    properties = {row.property for row in schema.cardinalities}
    yield (
        f"{found.name}: {plural(found.distinct_triples, 'distinct triple')}, "
        f"{plural(len(classes), 'class', 'classes')}, {plural(len(properties), 'property', 'properties')}"
    )
    if found.distributions > 1:
        yield (
            f"These are sums over {found.distributions:,} distributions. A triple or an instance that"
            " several hold counts once in each, and a node has only the classes that its own file gives it."
        )
    yield from found.warnings
    for name, count in schema.capped.items():
        yield f"Cut: only the largest of {count:,} {name} were kept."


def _as_json(found: NamedSchema) -> dict[str, object]:
    schema = found.schema
    return {
        "name": found.name,
        "distributions": found.distributions,
        "distinct_triples": found.distinct_triples,
        "warnings": found.warnings,
        "capped": schema.capped,
        **{
            name: [dict(zip(("class", *row._fields[1:]), row, strict=True)) for row in getattr(schema, name)]
            for name in ("patterns", "cardinalities")
        },
        "outlinks": [row._asdict() for row in schema.outlinks.by_fqdn()],
    }
