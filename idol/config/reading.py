"""The [reading] section: how bytes become triples."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class ReadingSettings:
    problems_kept: int = setting(20, "errors and repairs kept per distribution, with their place", minimum=0)
