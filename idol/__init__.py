"""Statistics, overlap and freshness of Linked Open Data."""

from importlib import import_module
from typing import TYPE_CHECKING

from idol.errors import ConfigError, IdolError, StoreError

__version__ = "0.1.0"
__all__ = [
    "ConfigError",
    "Forecast",
    "IdolError",
    "Result",
    "RunFailed",
    "StoreError",
    "analyse",
    "forecast",
    "harvest",
    "read_histories",
    "republish",
    "run",
]

if TYPE_CHECKING:
    from idol.api import Result, RunFailed, analyse, harvest, republish, run
    from idol.freshness.estimators import forecast
    from idol.freshness.forecasts import Forecast
    from idol.freshness.history_file import read_histories
else:
    # The names that are not in idol.api.
    _HOMES = {
        "Forecast": "idol.freshness.forecasts",
        "forecast": "idol.freshness.estimators",
        "read_histories": "idol.freshness.history_file",
    }

    def __getattr__(name):
        """Each is imported on first use, so that no module of the package pays for the others."""
        if name not in __all__:
            raise AttributeError(f"module 'idol' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "idol.api")), name)
