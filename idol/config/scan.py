"""The [scan] section: how triples are counted."""

from dataclasses import dataclass

from idol.config.field import GIB, setting


@dataclass(frozen=True, kw_only=True, slots=True)
class ScanSettings:
    memory: int = setting(
        GIB,
        "memory of a worker; a larger scan spills to temporary files",
        flag="--memory",
        unit="bytes",
        minimum=GIB // 2,
    )
    partition_terms: int = setting(
        1000, "most frequent predicates, classes, FQDNs, languages and datatypes kept", minimum=1
    )
