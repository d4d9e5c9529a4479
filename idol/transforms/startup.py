"""Take from Beam's start-up what a pipeline of this shape pays for and does not use.

Together these save over a second of each run, and several with Google's clients installed. They alter
Beam for the whole process, so only workers and the driver of a local run use them.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

# `import apache_beam` imports every connector and file system, and with them their clients.
_CONNECTORS = tuple(
    f"apache_beam.io.{name}" for name in ("avroio", "mongodbio", "parquetio", "gcp.bigquery", "gcp.pubsub")
)
_FILE_SYSTEMS = tuple(
    f"apache_beam.io.{name}filesystem" for name in ("hadoop", "gcp.gcs", "aws.s3", "azure.blobstorage")
)
# Beam does without these when they are missing.
_OPTIONAL = ("pandas", "pyarrow", "apitools", "google.api_core", "apache_beam.io.gcp.gcsio")
# Beam imports these for what a run seldom does.
_SELDOM_USED = ("httplib2", "yaml")
# SciPy's `from numpy import *` would load these.
_NUMPY_TOOLS = ("f2py", "testing")


def import_beam() -> None:
    """Import Beam, and put off its connectors and file systems until one is asked for."""
    stand_ins: dict[str, Any] = {
        **{name: ModuleType(name) for name in _CONNECTORS},
        **{name: _Deferred(name) for name in _SELDOM_USED},
        **dict.fromkeys(_OPTIONAL + _FILE_SYSTEMS),
        "beartype.door": SimpleNamespace(is_subhint=_is_subhint),
        "beartype.roar": SimpleNamespace(BeartypeDoorException=()),
    }
    stand_ins = {name: stand_in for name, stand_in in stand_ins.items() if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        beam = import_module("apache_beam")
    finally:
        for name, stand_in in stand_ins.items():
            if sys.modules.get(name) is stand_in:
                sys.modules.pop(name, None)
    for tool in _NUMPY_TOOLS:
        vars(import_module("numpy")).setdefault(tool, _Deferred(f"numpy.{tool}"))
    beam.io.__getattr__ = _find_connector
    _find_file_systems_late(beam.io.filesystem.FileSystem)
    _remember_option_views(beam.options.pipeline_options.PipelineOptions)
    _remember_signatures(beam.transforms.core)
    _skip_state_search(beam.transforms.userstate)


class _Deferred(ModuleType):
    """Stands in for a module until something of it is used."""

    def __getattr__(self, name: str) -> Any:
        # The import system and `inspect` ask any module for its __path__, __file__ and the like.
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def _is_subhint(hint: object, base: object) -> bool:
    """As Beam calls it, which is only for type hints that its own rules do not cover."""
    try:
        return bool(import_module("beartype.door").is_subhint(hint, base))
    except import_module("beartype.roar").BeartypeDoorException:
        return False


def _find_file_systems_late(base: Any) -> None:
    subclasses = base.get_all_subclasses.__func__

    @cache
    def import_all() -> None:
        for name in _FILE_SYSTEMS:
            with suppress(ImportError):
                import_module(name)

    def found(kind: type) -> Any:
        import_all()
        return subclasses(kind)

    base.get_all_subclasses = classmethod(found)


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


def _skip_state_search(userstate: Any) -> None:
    """Beam looks through a DoFn for state and timers ten times over, and ours have none."""
    search = userstate.get_dofn_specs
    userstate.get_dofn_specs = lambda fn: (
        (set(), set()) if type(fn).__module__ == "idol.transforms.step" else search(fn)
    )
