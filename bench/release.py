"""This checkout against the last release, which is built from the repository's history."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.measure import CORES, Bench, Cost, Result, at_most, cost_of
from bench.speed import CORPUS, TRIPLES

RELEASE = "87cfd2d"
_ROOT = Path(__file__).resolve().parents[1]


def release(bench: Bench) -> Iterator[Result]:
    checkout = _build(bench.data.root / f"release-{RELEASE}")

    def run(tree: Path, source: Path, *flags: str) -> Cost:
        shutil.rmtree(bench.out, ignore_errors=True)
        # -P keeps the working directory off the path, so that PYTHONPATH chooses the code.
        idol = ["env", f"PYTHONPATH={tree}", sys.executable, "-P", "-m", "idol"]
        return cost_of([*idol, "run", source, *flags, "--out", bench.out, "--workers", CORES])

    folder = bench.data.skewed(TRIPLES)
    lean, theirs, ours = bench.medians(
        lambda: run(_ROOT, folder, "--lean"), lambda: run(checkout, folder), lambda: run(_ROOT, folder)
    )
    yield at_most(1, "40 M triples in 60 N-Triples files", ours, theirs, RELEASE)
    yield at_most(1.1, "the same with `--lean`", lean, theirs, RELEASE)

    if CORPUS.is_dir():
        costs = bench.medians(lambda: run(_ROOT, CORPUS), lambda: run(checkout, CORPUS))
        yield at_most(1, "420 published files", *costs, RELEASE)

    demo = Path("configs/demo.toml")
    ours, theirs = bench.medians(lambda: run(_ROOT, _ROOT / demo), lambda: run(checkout, checkout / demo))
    ratio, is_met = ours.seconds / theirs.seconds, ours.seconds <= theirs.seconds + 2
    yield Result("the demo", str(ours), f"{RELEASE}: {theirs}", ratio, "at most 2 s more", is_met)


def _build(folder: Path) -> Path:
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=_ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        build = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
        subprocess.run(build, cwd=folder, stdout=sys.stderr, check=True)
        (folder / "built").touch()
    return folder


WORKLOADS = [release]
