"""The output folder. Every output is written through here, so it can be any store of blobs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from idol.errors import IdolError
from idol.scan.threads import OrderedPool
from idol.store.backend import Blobs, BlobSink
from idol.store.locations import open_blobs
from idol.store.sections import chunks_of, open_blob
from idol.store.segments import leftover_segments, segmented_files

_WRITING_THREADS = 4


class OutputFolder:
    def __init__(self, location: str, files: Blobs) -> None:
        self.location = location
        self._files = files
        self._segments = segmented_files(location, files)

    def has(self, name: str) -> bool:
        return self._files.exists(name)

    def chunks(self, name: str) -> Iterator[bytes]:
        return chunks(self._files, name)

    def read(self, name: str) -> bytes | None:
        return b"".join(self.chunks(name)) if self.has(name) else None

    def write(self, name: str, data: bytes) -> None:
        self.replace({name: [data]})

    def replace(
        self, files: Mapping[str, Iterable[bytes]], when_written: Callable[[], None] = lambda: None
    ) -> None:
        """No file is replaced until all are written; the first is replaced last."""
        with self._errors(), ExitStack() as unfinished:
            sinks = [unfinished.enter_context(self._files.create(name)) for name in files]
            with closing(OrderedPool(_WRITING_THREADS if len(files) > 1 else 1)) as threads:
                for written in [threads.submit(_fill, it) for it in zip(sinks, files.values(), strict=True)]:
                    written.result()
            when_written()

    def begin_upload(self, name: str) -> str:
        """Of a file that many tasks write in segments. Empty if this folder cannot take one."""
        with self._errors():
            return self._segments.begin(name) if self._segments else ""

    def write_segment(self, upload: str, offset: int, content: Iterable[bytes]) -> None:
        assert self._segments
        with self._errors():
            self._segments.write(upload, offset, content)

    def finish_upload(self, name: str, upload: str, offsets: Sequence[int]) -> bool:
        assert self._segments
        with self._errors():
            return self._segments.finish(name, upload, offsets)

    def sweep(self, names: Sequence[str]) -> None:
        """Delete the segments of these files, and what a killed run left of them."""
        with self._errors():
            self._files.delete(list(leftover_segments(self._files, names)))
            for name in names:
                for leftover in Path(self.location).glob(f"{name}.*.unfinished"):
                    leftover.unlink(missing_ok=True)

    def names(self, subfolder: str) -> list[str]:
        with self._errors():
            return list(self._files.names(subfolder))

    def delete(self, names: Iterable[str]) -> None:
        with self._errors():
            self._files.delete(names)

    def remove(self, names: Sequence[str]) -> None:
        """Delete these files, and the local folders that this leaves empty."""
        self.delete(names)
        for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                Path(self.location, parent).rmdir()

    def subfolder(self, name: str) -> "OutputFolder":
        return open_folder(f"{self.location.rstrip('/')}/{name}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise IdolError(f"cannot write to {self.location}: {error.strerror or error}") from error


def _fill(file: tuple[BlobSink, Iterable[bytes]]) -> None:
    sink, content = file
    for chunk in content:
        sink.write(chunk)
    # A full disk must show now, and not when other files have been replaced.
    if flush := getattr(sink, "flush", None):
        flush()


def open_folder(location: str) -> OutputFolder:
    return OutputFolder(location, open_blobs(location))


def chunks(blobs: Blobs, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    with open_blob(blobs, name) as blob:
        yield from chunks_of(blob, start, stop)
