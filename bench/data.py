"""The generated inputs. Each is made once and kept in the data folder."""

import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import pyoxigraph

from bench.triples import lines
from idol.scan.arrays import Indexes, spread

DUPLICATES = 0.15
_CHUNK = 200_000
_PREFIXES = {"dbr": "http://dbpedia.org/resource/", "dbo": "http://dbpedia.org/ontology/"}


class Data:
    def __init__(self, root: Path, scale: float) -> None:
        self.root = root
        self.scale = scale

    def scaled(self, count: int) -> int:
        return max(2, int(count * self.scale))

    def skewed(self, triples: int, files: int = 60, *, blank_nodes: bool = False) -> Path:
        """The largest file has a fifth of the triples; 15% of each file is copied from the others."""
        triples = self.scaled(triples)
        weights = 1 / np.arange(1, files + 1)
        sizes = np.ceil(weights / weights.sum() * triples).astype(int)
        name = f"skewed-{triples}-{files}" + "-blank" * blank_nodes
        return self._files(name, _with_duplicates(sizes), triples, blank_nodes=blank_nodes)

    def even(self, files: int, size: int) -> Path:
        files = self.scaled(files)
        return self._files(f"even-{files}-{size}", _with_duplicates(np.full(files, size)), files * size)

    def lopsided(self, large: int, files: int, size: int) -> Path:
        sizes = np.array([self.scaled(each) for each in (large, *[size] * files)])
        return self._files(f"lopsided-{sizes[0]}-{files}-{sizes[1]}", _with_duplicates(sizes), sizes.sum())

    def samples(self, triples: int) -> Path:
        triples = self.scaled(triples)
        rng = np.random.default_rng(1)
        chosen = (np.flatnonzero(rng.random(triples) < 0.1) for _ in range(100))
        return self._files(f"samples-{triples}", chosen, triples)

    def small(self, files: int) -> Path:
        """Fifty triples each, three of which all share."""
        files = self.scaled(files)
        chosen = (np.append(np.arange(3), 54 * (file + 1) + np.arange(47)) for file in range(files))
        return self._files(f"small-{files}", chosen, 54 * files)

    def sites(self, sites: int, files_each: int, size: int) -> Path:
        """Each site has its own FQDN, and its files duplicate and link to each other."""
        sites = self.scaled(sites)

        def fill(folder: Path) -> None:
            chosen = _with_duplicates(np.full(files_each, size))
            for index, content in enumerate(lines(numbers, files_each * size) for numbers in chosen):
                for site in range(sites):
                    own = content.replace(b"//dbpedia.org/resource/", b"//site%d.example/id/" % site)
                    (folder / f"{site:05}-{index}.nt").write_bytes(own)

        return self._folder(f"sites-{sites}-{files_each}-{size}", fill)

    def single(self, triples: int, hosts: int = 1) -> Path:
        triples, hosts = self.scaled(triples), hosts if hosts == 1 else self.scaled(hosts)
        return self._files(f"single-{triples}-{hosts}", [np.arange(triples)], triples, hosts)

    def versions(self, triples: int) -> Path:
        """Two files, each with one triple in a thousand that the other lacks."""
        numbers = np.arange(self.scaled(triples))
        chosen = (numbers[numbers % 1000 != missing] for missing in (0, 1))
        return self._files(f"versions-{len(numbers)}", chosen, len(numbers))

    def joined(self, source: Path) -> Path:
        def fill(folder: Path) -> None:
            with (folder / "all.nt").open("wb") as target:
                subprocess.run(["cat", *files_in(source)], stdout=target, check=True)

        return self._folder(f"{source.name}-joined", fill)

    def compressed(self, source: Path, program: str, suffix: str) -> Path:
        def compress(file: Path, target: Path) -> None:
            with target.open("wb") as output:
                subprocess.run([program, "-c", file], stdout=output, check=True)

        return self._converted(source, suffix, compress)

    def serialised(self, source: Path, syntax: pyoxigraph.RdfFormat) -> Path:
        def convert(file: Path, target: Path) -> None:
            pyoxigraph.serialize(pyoxigraph.parse(path=file), target, syntax, prefixes=_PREFIXES)

        return self._converted(source, f".{syntax.file_extension}", convert)

    def with_endings(self, turtle: Path, name: str, endings: Sequence[bytes]) -> Path:
        """The statements of Turtle files, with these in turn in place of their full stops."""

        def convert(file: Path, target: Path) -> None:
            head, _, body = file.read_bytes().partition(b" .\ndbr:")
            statements = (b"dbr:" + body).split(b" .\n")[:-1]
            target.write_bytes(
                b"%s .\n" % head + b"".join(map(b"%s%s\n".__mod__, zip(statements, cycle(endings))))
            )

        return self._converted(turtle, f".{name}.ttl", convert)

    def _converted(self, source: Path, suffix: str, convert: Callable[[Path, Path], None]) -> Path:
        def fill(folder: Path) -> None:
            for file in files_in(source):
                convert(file, folder / f"{file.stem}{suffix}")

        return self._folder(source.name + suffix, fill)

    def _files(
        self,
        name: str,
        numbers_of_files: Iterable[Indexes],
        universe: int,
        hosts: int = 1,
        *,
        blank_nodes: bool = False,
    ) -> Path:
        def fill(folder: Path) -> None:
            for index, numbers in enumerate(numbers_of_files):
                with (folder / f"{index:05}.nt").open("wb") as file:
                    for start in range(0, len(numbers), _CHUNK):
                        chunk = numbers[start : start + _CHUNK]
                        file.write(lines(chunk, universe, hosts, blank_nodes=blank_nodes))

        return self._folder(name, fill)

    def _folder(self, name: str, fill: Callable[[Path], None]) -> Path:
        folder = self.root / name
        if not folder.exists():
            unfinished = self.root / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            fill(unfinished)
            unfinished.rename(folder)
        return folder


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _with_duplicates(sizes: Indexes) -> Iterator[Indexes]:
    rng = np.random.default_rng(0)
    own = np.ceil(sizes * (1 - DUPLICATES)).astype(int)
    for size, first, count in zip(sizes, np.cumsum(own) - own, own, strict=True):
        # Runs of a hundred triples, from anywhere but the file's own.
        starts = rng.integers(own.sum() - count, size=(size - count) // 100 + 1)
        copied = spread(starts + count * (starts >= first), np.full(len(starts), 100))
        yield np.append(np.arange(first, first + count), copied[: size - count])
