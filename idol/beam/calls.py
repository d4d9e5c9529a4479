"""Plain functions as Beam steps. Each takes a `Context`, and returns or yields its outputs."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints.decorators import IOTypeHints

from idol.beam.pool import WorkerPool
from idol.beam.session import Session, Step, acquire_session, release_session
from idol.errors import marking_errors
from idol.job import Job

Function = Callable[..., Iterable[Any]]
_Result = tuple[list[Any], Counter[str]]

# Calls that wait for each worker of the pool: enough to keep it busy while Beam handles results.
_QUEUED_CALLS = 4


@dataclass(frozen=True, slots=True)
class Steps:
    """Makes the steps of one transform.

    Outputs whose type is among `split` go to the output that is tagged with the type's name, and the
    others to "main". Those that are named tuples go there as plain key-value pairs, to be grouped.
    """

    job: Job
    part: str

    @property
    def unreported(self) -> "Steps":
        """For short steps that may start during the reading, whose progress they would hide."""
        return Steps(self.job, "")

    def each(
        self, name: str, function: Function, *side_inputs: Any, split: Sequence[type] = (), batch: int = 0
    ) -> beam.PTransform:
        """Calls `function(context, element, *side_inputs)`; with `batch`, on lists of elements."""
        call = CallFn(self.job, Step(self.part, name), function, split, batch)
        return _label(name) >> _with_outputs(beam.ParDo(call, *side_inputs), split)

    def once(
        self,
        pipeline: beam.Pipeline,
        name: str,
        function: Function,
        *side_inputs: Any,
        split: Sequence[type] = (),
    ) -> Any:
        """Calls `function(context, *side_inputs)` once they are complete, even if they are empty."""
        call = CallFn(self.job, Step(self.part, name), function, split, 0, takes_element=False)
        impulse = pipeline | f"Start to {name}" >> beam.Impulse()
        return impulse | _label(name) >> _with_outputs(beam.ParDo(call, *side_inputs), split)


class Spread(beam.PTransform):
    """Deals elements out to the workers. A pool does that for each call, so a local run needs no shuffle."""

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        return elements if WorkerPool.current else elements | beam.Reshuffle()


class SessionFn(beam.DoFn):
    def __init__(self, job: Job) -> None:
        # Beam pickles and unpickles a DoFn several times, and the settings would be most of that work.
        self._packed_job = pickle.dumps(job)
        self._session: Session | None = None

    def __dir__(self) -> list[str]:
        """Beam searches every listed method for state and timers, eight times a step. These have none."""
        return ["process"]

    def session(self) -> Session:
        if self._session is None:
            self._session = acquire_session(_unpack(self._packed_job))
        return self._session

    def teardown(self) -> None:
        if self._session:
            self._session = None
            release_session(_unpack(self._packed_job))


class CallFn(SessionFn):
    """In a local run the calls go to the pool, and the last results come when the bundle finishes."""

    def __init__(
        self,
        job: Job,
        step: Step,
        function: Function,
        split: Sequence[type],
        batch: int,
        takes_element: bool = True,
    ) -> None:
        super().__init__(job)
        self._step = step
        self._function = function
        self._split = tuple(split)
        self._batch = batch
        self._takes_element = takes_element

    def default_type_hints(self) -> IOTypeHints:
        """Beam would work out that all is `Any`, several times a step."""
        return IOTypeHints.empty().with_output_types(beam.typehints.Any)

    def start_bundle(self) -> None:
        self._running: set[Future[_Result]] = set()
        self._elements: list[Any] = []
        self._side_inputs: tuple[Any, ...] = ()

    def process(self, element: Any, *side_inputs: Any) -> Iterator[Any]:
        self._side_inputs = side_inputs
        self._elements.append(element)
        if len(self._elements) >= self._batch:
            yield from map(self._tagged, self._call())

    def finish_bundle(self) -> Iterator[Any]:
        if self._elements:
            yield from (self._tagged(output, GlobalWindows.windowed_value) for output in self._call())
        yield from (self._tagged(output, GlobalWindows.windowed_value) for output in self._collect(0))

    def _call(self) -> Iterator[Any]:
        elements, self._elements = self._elements, []
        arguments = self._side_inputs
        if self._takes_element:
            arguments = (elements if self._batch else elements[0], *arguments)
        if pool := WorkerPool.current:
            self._running.add(
                pool.submit(_call_in_pool, self._packed_job, self._step, self._function, arguments)
            )
            return self._collect(pool.size * _QUEUED_CALLS)
        return _outputs(_call(self.session(), self._step, self._function, arguments))

    def _collect(self, most_running: int) -> Iterator[Any]:
        while len(self._running) > most_running:
            done, self._running = wait(self._running, return_when=FIRST_COMPLETED)
            for future in done:
                yield from _outputs(future.result())

    def _tagged(self, output: Any, wrap: Callable[[Any], Any] = lambda value: value) -> Any:
        if not isinstance(output, self._split):
            return wrap(output)
        value = tuple(output) if isinstance(output, tuple) else output
        return beam.pvalue.TaggedOutput(type(output).__name__, wrap(value))


def add_to_metrics(counters: Counter[str]) -> None:
    """Beam only sees a counter change in the thread that it called, and a call may have others."""
    for name, amount in counters.items():
        beam.metrics.Metrics.counter("idol", name).inc(amount)


def _label(name: str) -> str:
    return name[0].upper() + name[1:]


def _with_outputs(step: beam.ParDo, split: Sequence[type]) -> Any:
    return step.with_outputs(*(kind.__name__ for kind in split), main="main") if split else step


def _call(session: Session, step: Step, function: Function, arguments: tuple[Any, ...]) -> _Result:
    counters: Counter[str] = Counter()
    with marking_errors(), session.call(step, counters) as context:
        return list(function(context, *arguments)), counters


def _call_in_pool(packed_job: bytes, step: Step, function: Function, arguments: tuple[Any, ...]) -> _Result:
    """The worker keeps its session until it ends with the run."""
    return _call(acquire_session(_unpack(packed_job)), step, function, arguments)


def _outputs(result: _Result) -> Iterator[Any]:
    add_to_metrics(result[1])
    return iter(result[0])


@lru_cache(maxsize=8)
def _unpack(packed: bytes) -> Job:
    job: Job = pickle.loads(packed)
    return job
