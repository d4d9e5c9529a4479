"""The [publish] section: what the outputs hold."""

from dataclasses import dataclass

from idol.config.field import setting


@dataclass(frozen=True, kw_only=True, slots=True)
class PublishSettings:
    base: str = setting("https://example.org/idol/", "prefix of the IRIs in the dump", flag="--base")
    partners: int = setting(20, "largest partners of each distribution that the dump lists", minimum=0)
