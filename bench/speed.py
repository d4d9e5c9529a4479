"""The whole analysis against tools that only parse or unpack."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import RdfFormat

from bench.data import files_in
from bench.measure import CORES, Bench, Result, at_most, cost_for_each, cost_of

TRIPLES = 40_000_000
# For the inputs that are slow to make and to read.
FEWER_TRIPLES = 10_000_000
CORPUS = Path(__file__).resolve().parents[2] / "shared/data/corpus/clean"

_PEER = [sys.executable, "-m", "bench.peers"]
_SERDI = "serdi -i ntriples -o ntriples -b"
# Ways to end a statement of Turtle.
_RDF_1_2 = (
    b" {| dbo:source dbr:Survey |} .",
    b" ~ dbr:Claim .",
    b" ; dbo:states <<( dbr:A dbo:knows dbr:B )>> .",
    b" ; dbo:doubts << dbr:A dbo:age 7 >> .",
    b' ; dbo:name "name"@he--rtl .',
)
_SLIPS = (b"", b" ; dbo:see undeclared:Thing .", b" ; dbo:see .", b' ; dbo:name "unclosed .', b" dbr:Stray .")


def rdflib(bench: Bench) -> Iterator[Result]:
    folder = bench.data.skewed(20_000_000)
    # The loop's speed does not grow with its input, so one file shows it.
    sample = files_in(folder)[3]
    ours, theirs = bench.medians(lambda: bench.idol(folder), lambda: cost_of([*_PEER, "rdflib_loop", sample]))
    our_rate = bench.summary["triples"] / ours.seconds / CORES
    their_rate = sample.read_bytes().count(b"\n") / theirs.seconds
    ratio = our_rate / their_rate
    rates = f"{our_rate / 1e6:.2f} M/s a core", f"rdflib, counters and a filter: {their_rate / 1e6:.3f} M/s"
    yield Result("20 M triples, speed per core", *rates, ratio, "≥ 15", ratio >= 15)


def ntriples(bench: Bench) -> Iterator[Result]:
    folder = bench.data.skewed(TRIPLES)
    single = bench.data.joined(folder)
    lean, one, theirs, ours = bench.medians(
        lambda: bench.idol(folder, "--lean"),
        lambda: bench.idol(single),
        lambda: cost_for_each(files_in(folder), f'{_SERDI} "$0"'),
        lambda: bench.idol(folder),
    )
    stored = sum(file.stat().st_size for file in files_in(bench.out / "store"))
    filters, triples = bench.summary["table_2"]["total"]["filter_bytes"], bench.summary["triples"]
    note = f"{filters / triples:.1f} are filters"
    yield at_most(1, "40 M triples in 60 N-Triples files", ours, theirs, "two serdi")
    yield at_most(0.5, "the same with `--lean`", lean, theirs, "two serdi")
    size = stored / triples
    yield Result("the store of those", f"{size:.1f} bytes a triple", "", size, "≤ 26", size <= 26, note)
    yield at_most(1.3, "the same in one file", one, ours, "the 60 files")


def gzip(bench: Bench) -> Iterator[Result]:
    folder = bench.data.compressed(bench.data.skewed(TRIPLES), "gzip", ".nt.gz")
    costs = bench.medians(
        lambda: bench.idol(folder), lambda: cost_for_each(files_in(folder), f'zcat "$0" | {_SERDI} -')
    )
    yield at_most(1, "40 M triples, gzipped", *costs, "zcat into two serdi")


def bzip2(bench: Bench) -> Iterator[Result]:
    folder = bench.data.compressed(bench.data.skewed(TRIPLES), "lbzip2", ".ttl.bz2")
    peer = ["lbzip2", "-dc", f"-n{CORES}", *files_in(folder)]
    costs = bench.medians(lambda: bench.idol(folder), lambda: cost_of(peer))
    yield at_most(1.4, "40 M triples, as .ttl.bz2", *costs, "lbzip2 -dc")


def blank_nodes(bench: Bench) -> Iterator[Result]:
    blank, ground = bench.data.skewed(FEWER_TRIPLES, blank_nodes=True), bench.data.skewed(FEWER_TRIPLES)
    costs = bench.medians(lambda: bench.idol(blank), lambda: bench.idol(ground))
    yield at_most(1.5, "10 M triples, a third of them with blank nodes", *costs, "as many ground ones")


def turtle(bench: Bench) -> Iterator[Result]:
    yield _against_pyoxigraph(bench, RdfFormat.TURTLE)


def awkward_turtle(bench: Bench) -> Iterator[Result]:
    clean = bench.data.serialised(bench.data.skewed(FEWER_TRIPLES), RdfFormat.TURTLE)
    newer = bench.data.with_endings(clean, "rdf12", _RDF_1_2)
    slips = bench.data.with_endings(clean, "slips", [it for slip in _SLIPS for it in (slip, *[b" ."] * 99)])
    *costs, of_clean = bench.medians(
        lambda: bench.idol(newer), lambda: bench.idol(slips, status="partial"), lambda: bench.idol(clean)
    )
    for what, cost in zip(("an RDF 1.2 term in each statement", "a slip in 1% of them"), costs, strict=True):
        yield at_most(3, f"10 M triples of Turtle, {what}", cost, of_clean, "clean Turtle")


def jsonld(bench: Bench) -> Iterator[Result]:
    yield _against_pyoxigraph(bench, RdfFormat.JSON_LD, 1.5)


def rdfxml(bench: Bench) -> Iterator[Result]:
    yield _against_pyoxigraph(bench, RdfFormat.RDF_XML)


def corpus(bench: Bench) -> Iterator[Result]:
    if not CORPUS.is_dir():
        print(f"corpus: passed over, as there is no {CORPUS}", file=sys.stderr)
        return
    peer = [*_PEER, "intersect_sets", *files_in(CORPUS)]
    ours, theirs = bench.medians(lambda: bench.idol(CORPUS), lambda: cost_of(peer))
    note = f"largest process {ours.memory} against {theirs.memory}"
    yield at_most(1, "420 published files", ours, theirs, "pyoxigraph and Python sets", note)


def _against_pyoxigraph(bench: Bench, syntax: RdfFormat, limit: float = 1) -> Result:
    folder = bench.data.serialised(bench.data.skewed(FEWER_TRIPLES), syntax)
    peer = f'{shlex.join(_PEER)} iterate "$0"'
    costs = bench.medians(lambda: bench.idol(folder), lambda: cost_for_each(files_in(folder), peer))
    return at_most(limit, f"10 M triples of {syntax.name}", *costs, "two pyoxigraph parsers")


WORKLOADS = [rdflib, ntriples, gzip, bzip2, blank_nodes, turtle, awkward_turtle, jsonld, rdfxml, corpus]
