"""The run itself, the settings that bear on its results, and our vocabulary."""

import json
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import msgspec
from pyoxigraph import RdfFormat, parse, serialize

from idol.config.settings import Settings
from idol.publish.entries import RunEntry, Topic
from idol.publish.iris import below
from idol.publish.namespaces import IDOL, PROV, RDF, RDFS
from idol.publish.part import DUMP

# The other sections say where and how fast the work is done, and may name private hosts.
_SECTIONS = ("harvest", "reading", "scan", "overlap", "freshness", "publish")
_WITHOUT_BEARING = {"harvest.page_size", "scan.memory", "overlap.plan", "overlap.bucket_rows"}


def result_settings(settings: Settings) -> dict[str, dict[str, Any]]:
    return {
        section: {
            name: msgspec.json.decode(msgspec.json.encode(value))
            for name, value in asdict(getattr(settings, section)).items()
            if f"{section}.{name}" not in _WITHOUT_BEARING
        }
        for section in _SECTIONS
    }


def _run(entry: RunEntry) -> None:
    part, triples = entry.part, entry.part.triples
    entry.summary["settings"] = settings = result_settings(part.settings)
    run = part.names.run(entry.summary["as_of"])
    software = below(run, "software")
    used = {
        below(run, "setting", f"{section}.{name}"): (f"{section}.{name}", value)
        for section, values in settings.items()
        for name, value in values.items()
    }
    entry.describe((PROV.wasGeneratedBy, run))
    triples.describe(
        run,
        (RDF.type, PROV.Activity),
        (PROV.startedAtTime, part.context.job.as_of),
        (PROV.wasAssociatedWith, software),
        (IDOL.complete, entry.summary["complete"]),
        *((IDOL.reason, reason) for reason in dict.fromkeys(entry.summary["incomplete_because"])),
        *((PROV.used, source.node) for source in entry.sources),
        *((PROV.used, node) for node in used),
    )
    triples.describe(software, (RDF.type, PROV.SoftwareAgent), (RDFS.label, "IDOL"))
    for node, (name, value) in used.items():
        spelled = json.dumps(value) if isinstance(value, list | dict) else value
        triples.describe(node, (RDF.type, IDOL.Setting), (RDFS.label, name), (PROV.value, spelled))
    part.write(DUMP, _vocabulary())


def _vocabulary() -> bytes:
    turtle = files("idol.publish").joinpath("vocabulary.ttl").read_bytes()
    return serialize(parse(turtle, RdfFormat.TURTLE), format=RdfFormat.N_TRIPLES) or b""


TOPIC = Topic(run=_run)
