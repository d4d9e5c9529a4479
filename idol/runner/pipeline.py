"""Build the pipeline that a request describes."""

import io
import pkgutil
import runpy
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import cache

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, SetupOptions
from apache_beam.runners.pipeline_utils import validate_pipeline_graph
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner

from idol.config.spelling import nearest
from idol.errors import ConfigError
from idol.runner.messages import DriverRequest
from idol.workspace import Workspace

Graph = Callable[..., object]


class LocalOptions(PipelineOptions):  # type: ignore[misc]
    """Keeps its views, which share its values. Beam asks for 900, and parses the options anew for each."""

    view_as = cache(PipelineOptions.view_as)


def load_graph(name: str) -> Graph:
    place, _, function = name.rpartition(":")
    graph: Graph = runpy.run_path(place)[function] if place.endswith(".py") else pkgutil.resolve_name(name)
    return graph


def build(request: DriverRequest, graph: Graph) -> beam.Pipeline:
    words = request.job.settings.run.beam
    options = _parse(words, LocalOptions if request.is_local else PipelineOptions)
    # Workers need the idol package, and nothing of the program that launched them.
    options.view_as(SetupOptions).save_main_session = False
    if request.is_local:
        _refuse_unknown(words, options)
        # This mode opens no port; the pool has the workers.
        direct = options.view_as(DirectOptions)
        direct.direct_running_mode, direct.direct_num_workers = "in_memory", 1
        # To cache a side input Beam measures it, which takes longer than to decode it again.
        worker_handlers.STATE_CACHE_SIZE_MB = 0
    try:
        # Named, since the plain DirectRunner first tries to download Prism.
        pipeline = beam.Pipeline(FnApiRunner() if request.is_local else None, options)
    except (ValueError, ImportError) as error:
        raise ConfigError(f"Beam: {' '.join(str(error).split())}") from error
    graph(pipeline, Workspace.of_job(request.job), *request.arguments)
    return pipeline


def check(pipeline: beam.Pipeline) -> None:
    """A dry run. Only Dataflow's runner has one of its own, which also packs the source."""
    if type(pipeline.runner).__name__ != "DataflowRunner":
        validate_pipeline_graph(pipeline.to_runner_api())
        return
    try:
        pipeline.run()
    except (ValueError, RuntimeError) as error:
        raise ConfigError(f"Beam: {' '.join(str(error).split())}") from error


def _parse(words: tuple[str, ...], kind: type[PipelineOptions]) -> PipelineOptions:
    """Beam exits on a bad value."""
    complaint = io.StringIO()
    try:
        with redirect_stderr(complaint):
            options = kind(list(words))
            if words:
                options.get_all_options()
    except SystemExit:
        raise ConfigError(f"Beam: {complaint.getvalue().rpartition('error: ')[2].strip()}") from None
    return options


def _refuse_unknown(words: tuple[str, ...], options: PipelineOptions) -> None:
    """Beam passes over a name that it does not know, since a cluster's job server might."""
    known = options.get_all_options() if words else {}
    for name in (word[2:].partition("=")[0] for word in words if word.startswith("--")):
        if name not in known and name.removeprefix("no_") not in known and f"{name}s" not in known:
            hint = f"; did you mean --{close}?" if (close := nearest(name, known)) else ""
            raise ConfigError(f"Beam has no option --{name}{hint} (IDOL's own flags go before `--`)")
