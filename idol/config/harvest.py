"""The [harvest] section: how registries are listed."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class HarvestSettings:
    page_size: int = setting(1000, "datasets to ask a registry for at a time", minimum=1)
