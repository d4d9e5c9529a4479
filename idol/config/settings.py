"""All sections together."""

from dataclasses import dataclass, field

from idol.config.freshness import FreshnessSettings
from idol.config.harvest import HarvestSettings
from idol.config.network import NetworkSettings
from idol.config.overlap import OverlapSettings
from idol.config.publish import PublishSettings
from idol.config.reading import ReadingSettings
from idol.config.run import RunSettings
from idol.config.scan import ScanSettings


@dataclass(frozen=True, kw_only=True, slots=True)
class Settings:
    run: RunSettings = field(default_factory=RunSettings)
    harvest: HarvestSettings = field(default_factory=HarvestSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    scan: ScanSettings = field(default_factory=ScanSettings)
    overlap: OverlapSettings = field(default_factory=OverlapSettings)
    freshness: FreshnessSettings = field(default_factory=FreshnessSettings)
    publish: PublishSettings = field(default_factory=PublishSettings)
