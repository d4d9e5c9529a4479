"""Cross-lookup against merge, which sets the costs in idol.overlap.compare."""

import os
import subprocess
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import Bench, Cost, Result
from idol.answers.index import analysed_index
from idol.overlap.bucket_reader import BucketRangeReader, bucket_ranges
from idol.overlap.buckets import OVERLAP_BUCKETS
from idol.overlap.compare import SharedTriples
from idol.overlap.terms import Term
from idol.runner.process import TUNING
from idol.store.connect import open_store

_LEEWAY = 1.25


def plans(bench: Bench) -> Iterator[Result]:
    for files, size in ((2, 1_000_000), (4, 500_000), (8, 250_000), (200, 10_000)):
        yield _all_plans(bench, f"{files} holders of {size:,} triples", bench.data.even(files, size))
    for small in (1, 2, 5):
        folder = bench.data.lopsided(2_000_000, small, 20_000)
        yield _all_plans(bench, f"1 holder of 2,000,000 and {small} of 20,000", folder)


def _all_plans(bench: Bench, workload: str, folder: Path) -> Result:
    bench.idol(folder)
    costs = bench.medians(*(partial(_compare, bench.out, plan) for plan in ("auto", "bloom", "merge")))
    auto, bloom, merge = (cost.seconds * 1000 for cost in costs)
    ratio = auto / min(bloom, merge)
    peers = f"cross-lookup: {bloom:,.0f} ms, merge: {merge:,.0f} ms"
    return Result(workload, f"auto: {auto:,.0f} ms", peers, ratio, f"≤ {_LEEWAY}", ratio <= _LEEWAY)


def _compare(out: Path, plan: str) -> Cost:
    """In a process with a worker's malloc settings, without which page faults swamp the differences."""
    command = [sys.executable, "-m", "bench.plans", out / "store", plan]
    return Cost(float(subprocess.check_output(command, env=TUNING | os.environ)), 0, 0)


def _seconds(location: str, plan: str) -> float:
    """Of the comparison alone, since all else in a run is the same for every plan."""
    with open_store(location) as store:
        ground = [it for it in store[OVERLAP_BUCKETS].values() if it.matcher == Term.GROUND]

        def compare() -> None:
            for buckets in bucket_ranges(ground, workers=1, most=4):
                reader = BucketRangeReader(store.blobs, analysed_index(store), buckets)
                for bucket in buckets:
                    SharedTriples.find(reader, bucket, plan)

        return min(timeit.repeat(compare, number=1, repeat=3))


WORKLOADS = [plans]

if __name__ == "__main__":
    print(_seconds(*sys.argv[1:]))
