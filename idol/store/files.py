"""Blobs as files in a local folder."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from idol.errors import StoreError
from idol.store.backend import Blobs, BlobSink, BlobSource


class FileBlobs(Blobs):
    def __init__(self, root: Path) -> None:
        self._root = root

    @contextmanager
    def create(self, name: str) -> Iterator[BlobSink]:
        path = self._root / name
        unfinished = path.with_name(f"{path.name}.{uuid.uuid4().hex}.unfinished")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("wb") as file:
                yield file
            unfinished.replace(path)
        except BaseException:
            unfinished.unlink(missing_ok=True)
            raise

    @contextmanager
    def open(self, name: str) -> Iterator[BlobSource]:
        try:
            descriptor = os.open(f"{self._root}/{name}", os.O_RDONLY)
        except OSError as error:
            raise StoreError(f"{self._root / name}: {error.strerror}") from error
        try:
            yield _OpenFile(descriptor)
        finally:
            os.close(descriptor)

    def exists(self, name: str) -> bool:
        return (self._root / name).is_file()

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            (self._root / name).unlink(missing_ok=True)

    def names(self, folder: str) -> Iterator[str]:
        for path in (self._root / folder).rglob("*"):
            if path.is_file():
                yield path.relative_to(self._root).as_posix()


class _OpenFile:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.size = os.fstat(descriptor).st_size

    def read(self, offset: int, length: int) -> bytes:
        return os.pread(self._descriptor, length, offset)
