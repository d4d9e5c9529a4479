"""Blobs as files in a local folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from idol.errors import StoreError
from idol.store.backend import Blobs, BlobSink, BlobSource, unfinished_name


class FileBlobs(Blobs):
    def __init__(self, root: Path) -> None:
        self._root = root

    @contextmanager
    def create(self, name: str) -> Iterator[BlobSink]:
        file = _NewFile(self._root / name)
        try:
            yield file
            file.commit()
        except BaseException:
            file.abandon()
            raise

    @contextmanager
    def open(self, name: str) -> Iterator[BlobSource]:
        path = f"{self._root}/{name}"
        with _errors("read", path):
            descriptor = os.open(path, os.O_RDONLY)
        try:
            yield _OpenFile(descriptor, path)
        finally:
            os.close(descriptor)

    def exists(self, name: str) -> bool:
        return (self._root / name).is_file()

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with _errors("delete", self._root / name):
                (self._root / name).unlink(missing_ok=True)

    def names(self, folder: str) -> Iterator[str]:
        for parent, _, files in os.walk(self._root / folder):
            prefix = Path(parent).relative_to(self._root).as_posix()
            yield from (f"{prefix}/{file}" for file in files)


class _NewFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._unfinished = path.with_name(unfinished_name(path.name))
        with _errors("write to", path):
            try:
                self._file = self._unfinished.open("wb")
            except FileNotFoundError:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._file = self._unfinished.open("wb")

    def write(self, data: bytes | memoryview) -> None:
        with _errors("write to", self._path):
            self._file.write(data)

    def flush(self) -> None:
        with _errors("write to", self._path):
            self._file.flush()

    def commit(self) -> None:
        with _errors("write to", self._path):
            self._file.close()
            self._unfinished.replace(self._path)

    def abandon(self) -> None:
        # On a full disk, closing fails as the write did.
        with suppress(OSError):
            self._file.close()
        self._unfinished.unlink(missing_ok=True)


class _OpenFile:
    def __init__(self, descriptor: int, path: str) -> None:
        self._descriptor = descriptor
        self._path = path
        self.size = os.fstat(descriptor).st_size

    def read(self, offset: int, length: int) -> bytes:
        length = max(0, min(length, self.size - offset))
        try:
            data = os.pread(self._descriptor, length, offset)
        except OSError as error:
            raise StoreError(f"cannot read {self._path}: {error.strerror}") from error
        # One call reads at most 2 GiB.
        return data + self.read(offset + len(data), length - len(data)) if 0 < len(data) < length else data


@contextmanager
def _errors(action: str, path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot {action} {path}: {error.strerror or error}") from error
