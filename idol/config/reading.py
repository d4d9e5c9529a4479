"""The [reading] section: how bytes become triples."""

from dataclasses import dataclass

from idol.config.field import KIB, MIB, setting


@dataclass(frozen=True, kw_only=True, slots=True)
class ReadingSettings:
    strict: bool = setting(False, "repair nothing, and exit with 1 if anything was lost", flag="--strict")
    problems_kept: int = setting(20, "errors and repairs kept per distribution, with their place", minimum=0)
    statement_bytes: int = setting(
        128 * MIB, "longest statement; a longer one is an error", unit="bytes", minimum=KIB
    )
    document_bytes: int = setting(
        256 * MIB, "largest document, or part of one, that is held whole", unit="bytes", minimum=KIB
    )
    container_depth: int = setting(8, "most archives and compressions inside one another", minimum=1)
    syntax_depth: int = setting(400, "most brackets or elements inside one another", minimum=8)
    expansion_ratio: int = setting(
        1000, "most bytes unpacked, or written as N-Triples, per byte fetched", minimum=1
    )
    entity_ratio: int = setting(20, "most bytes of XML entity text per byte of the document", minimum=1)
