"""The [freshness] section."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class FreshnessSettings:
    stale_below: float = setting(0.5, "freshness under which a resource is stale", minimum=0, maximum=1)
