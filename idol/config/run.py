"""The [run] section: where the work is done."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class RunSettings:
    workers: int = setting(0, "worker processes; 0 is one for each core", flag="--workers", minimum=0)
