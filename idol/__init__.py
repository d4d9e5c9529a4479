"""Statistics, overlap and freshness of Linked Open Data."""

from typing import TYPE_CHECKING

from idol.errors import ConfigError, IdolError, StoreError

if TYPE_CHECKING:
    from idol.api import Result, RunFailed, analyse, harvest, republish, run

__version__ = "0.1.0"
__all__ = [
    "ConfigError",
    "IdolError",
    "Result",
    "RunFailed",
    "StoreError",
    "analyse",
    "harvest",
    "republish",
    "run",
]


if not TYPE_CHECKING:

    def __getattr__(name):
        """The API is imported on first use, so that the other modules do not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'idol' has no attribute {name!r}")
        from idol import api

        return getattr(api, name)
