"""Ten times the size may take at most twelve times as long."""

import csv
import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bench.data import files_in
from bench.measure import Bench, Result, at_most
from bench.triples import TRIPLES_PER_SUBJECT


def one_fqdn(bench: Bench) -> Iterator[Result]:
    folders = bench.data.even(200, 10_000), bench.data.even(2000, 10_000)
    yield _tenfold(bench, "2,000 distributions under one FQDN", *folders)


def samples(bench: Bench) -> Iterator[Result]:
    folders = bench.data.samples(1_000_000), bench.data.samples(10_000_000)
    yield _tenfold(bench, "100 random 10% samples of 10 M triples", *folders)


def small_files(bench: Bench) -> Iterator[Result]:
    folders = bench.data.small(2000), bench.data.small(20_000)
    yield _tenfold(bench, "20,000 small distributions that share 3 triples", *folders)


def many_fqdns(bench: Bench) -> Iterator[Result]:
    folders = bench.data.single(1_000_000, 10_000), bench.data.single(10_000_000, 100_000)
    yield _tenfold(bench, "one file with 100,000 subject FQDNs", *folders)


def huge_file(bench: Bench) -> Iterator[Result]:
    folders = bench.data.single(20_000_000), bench.data.single(200_000_000)
    yield _tenfold(bench, "one file of 200 M triples", *folders)
    with (bench.out / "distributions.csv").open(encoding="utf-8") as table:
        (row,) = csv.DictReader(table)
    triples = bench.data.scaled(200_000_000)
    expected = triples, math.ceil(triples / TRIPLES_PER_SUBJECT), _distinct_lines(*files_in(folders[1]))
    if tuple(int(row[count]) for count in ("triples", "subjects", "distinct_triples")) != expected:
        raise SystemExit(f"the counts of the spilled scan are not {expected}: {row}")


def _distinct_lines(file: Path) -> int:
    """Equal triples have one subject, and a subject's lines stand together."""
    distinct = 0
    with file.open("rb", buffering=2**20) as lines:
        while of_some_subjects := set(islice(lines, 200 * TRIPLES_PER_SUBJECT)):
            distinct += len(of_some_subjects)
    return distinct


def _tenfold(bench: Bench, workload: str, small: Path, large: Path) -> Result:
    tenth, whole = bench.medians(lambda: bench.idol(small), lambda: bench.idol(large))
    return at_most(12, workload, whole, tenth, "a tenth of it", f"largest process {whole.memory}")


WORKLOADS = [one_fqdn, samples, small_files, many_fqdns, huge_file]
