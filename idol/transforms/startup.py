"""Take from Beam's start-up what a pipeline of this shape pays for and does not use.

Together these save about a second of each run. They alter Beam for the whole process, so only the
driver uses them.
"""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import FunctionType, MethodType, ModuleType
from typing import Any

# `import apache_beam` imports every connector, and with them their clients.
_CONNECTORS = tuple(
    f"apache_beam.io.{name}" for name in ("avroio", "mongodbio", "parquetio", "gcp.bigquery", "gcp.pubsub")
)
# Beam only asks whether these are there, to offer batches of their types.
_OPTIONAL = ("pandas", "pyarrow")


def import_beam() -> None:
    """Import Beam, and put off its connectors until one is asked for."""
    stand_ins: dict[str, Any] = {name: ModuleType(name) for name in _CONNECTORS} | dict.fromkeys(_OPTIONAL)
    sys.modules.update(stand_ins)
    try:
        beam = import_module("apache_beam")
    finally:
        for name in stand_ins:
            del sys.modules[name]
    beam.io.__getattr__ = _find_connector
    _remember_option_views(beam.options.pipeline_options.PipelineOptions)
    _remember_signatures(beam.transforms.core)


def _find_connector(name: str) -> object:
    if name[0].isupper():
        for module in map(import_module, _CONNECTORS):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'apache_beam.io' has no attribute {name!r}")


def _remember_option_views(options_class: Any) -> None:
    """Beam builds an argument parser for each look at an option, some forty times a step."""
    view_as = options_class.view_as
    views: dict[tuple[int, type], Any] = {}

    def remembered(options: Any, view_class: type) -> Any:
        # A view shares this dictionary with its options, and so keeps its id from being used again.
        key = id(options._all_options), view_class
        if key not in views:
            views[key] = view_as(options, view_class)
        return views[key]

    options_class.view_as = remembered


def _remember_signatures(core: Any) -> None:
    """Beam inspects every method of a DoFn each time that it meets one, in the driver and in a worker."""
    inspect = core.get_function_args_defaults

    @cache
    def of_method(function: FunctionType) -> Any:
        return inspect(MethodType(function, object()))

    def remembered(function: Callable[..., Any]) -> Any:
        if isinstance(function, MethodType) and isinstance(function.__func__, FunctionType):
            return tuple(map(list, of_method(function.__func__)))
        return inspect(function)

    core.get_function_args_defaults = remembered
