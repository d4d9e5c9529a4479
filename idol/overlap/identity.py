"""Identity sets, and what merging them changes in the overlap of entities.

Beam has no loops, so the sets are formed in a fixed number of rounds:

1. `IdentityMatcher`, by bucket: each linked IRI learns its holders, and tells its neighbours its degree.
2. `choose_centres`, by hash: each IRI sends its rows to whichever has the highest degree of it and its
   neighbours.
3. `settle_sets`, by centre: a set whose IRIs have all arrived is settled. That is so wherever one IRI is
   linked to all the others: in pairs, stars and cliques.
4. `settle_rest`, once: the other sets are joined in temporary files, a partition at a time.

A row is about the IRI `hash`. With a `tag`, `value` is a neighbour and `tag` that neighbour's degree. With
a `tag` of 0, `value` is a distribution that has the IRI as a subject.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from idol.job import Context
from idol.model.overlap import IdentityTotals
from idol.overlap.bucket_reader import BucketRangeReader
from idol.overlap.buckets import Bucket, linked_blob
from idol.overlap.connected import DiskUnionFind, connected
from idol.overlap.distribution_index import DistributionIndex, load_index
from idol.overlap.fqdn_index import Holdings
from idol.overlap.holders import Sets, holder_sets
from idol.overlap.measure import BatchedTally, Matcher, OpenHolder, in_batch
from idol.overlap.messages import Message, Payload, receive, send
from idol.overlap.per_group import GroupCounts, count_per_group
from idol.overlap.scratch import unless_committed
from idol.overlap.tallies import TallyWriter, write_tally
from idol.overlap.tally import tally_sets
from idol.overlap.terms import Term
from idol.scan.arrays import Hashes, Indexes, number_distinct, places_among, scramble
from idol.scan.blob import SEGMENT, Part, ScanBlob, Segments, segments_of
from idol.scan.rows import Rows, join_rows, rows_of
from idol.store.files import FileBlobs
from idol.store.sections import write_sections
from idol.store.store import pages

# Names of counts: the distinct links, and the number of sets of each size.
_LINKS = "identity links"
_SET_SIZES = "identity set sizes"
# A scan's chunks of links are sorted so many at a time: about half a million links.
_CHUNKS_PER_RUN = 48
_HALF = np.uint64(32)

Received = tuple[tuple[str, int], Iterable[Payload]]


class Unsettled(NamedTuple):
    folder: str
    payload: Payload


class IdentityMatcher(Matcher):
    name = "identity"
    parts = (Part.SUBJECTS, Part.LINKED)

    def prepare(self, holder: OpenHolder, tally: TallyWriter) -> dict[Part, Segments]:
        """A scan keeps its links as text. Buckets need both ends of each in order of FQDN and hash."""
        if not holder.scan.identity_chunks:
            return {Part.LINKED: np.empty(0, SEGMENT)}
        runs = []
        with write_sections(holder.blobs, linked_blob(holder.folder, holder.number)) as writer:
            for chunks in pages(range(holder.scan.identity_chunks), _CHUNKS_PER_RUN):
                fqdns, iris, details = _sorted_ends(holder.scan, chunks)
                writer.append(Part.LINKED, iris)
                writer.append(Part.LINKED_TO, details)
                runs.append(segments_of(fqdns, iris))
        directory = np.concatenate(runs)
        directory["start"] = np.cumsum(directory["count"]) - directory["count"]
        # Packs tell segments apart by their checksum, and two runs may hold the same links.
        directory["checksum"] = directory["start"]
        return {Part.LINKED: directory}

    def candidates(self, shard: Mapping[Part, Holdings]) -> dict[Part, Holdings]:
        subjects, linked = shard[Part.SUBJECTS], shard[Part.LINKED]
        return {Part.SUBJECTS: subjects[np.isin(subjects["fqdn"], linked["fqdn"])], Part.LINKED: linked}

    def tally(
        self, context: Context, reader: BucketRangeReader, bucket: Bucket, tally: TallyWriter
    ) -> Iterator[GroupCounts | Message]:
        subjects, ends = (reader.held(bucket, part, reader.holdings(part)) for part in self.parts)
        _, distinct = number_distinct(keys := ends.hashes + scramble(ends.values))
        iris, others = ends.hashes[distinct], ends.values[distinct]
        numbers, examples = number_distinct(iris)
        is_linked = places_among(iris[examples], subjects.hashes) < len(examples)
        neighbours = rows_of(others, iris, np.bincount(numbers)[numbers])
        rows = join_rows([neighbours, rows_of(subjects.hashes[is_linked], subjects.holders[is_linked])])
        _, stated = number_distinct(keys[ends.labels == 1])
        yield GroupCounts(_LINKS, np.array([[0, len(stated)]], np.int64))
        partitions = _partitions(context, reader.index, rows["hash"])
        yield from send(reader.blobs, bucket.folder, bucket.name, rows, partitions)


@unless_committed
def choose_centres(context: Context, received: Received) -> Iterator[Message]:
    blobs, ((folder, partition), payloads) = context.store.blobs, received
    rows = receive(blobs, payloads)
    numbers, examples = number_distinct(np.ascontiguousarray(rows["hash"]))
    is_link = rows["tag"] > 0
    # An IRI's rank is its degree and then half of its hash, which is enough to find its partition.
    degrees = np.bincount(numbers[is_link], minlength=len(examples)).astype(np.uint64)
    ranks = degrees << _HALF | rows["hash"][examples].astype(np.uint32)
    np.maximum.at(ranks, numbers, rows["tag"].astype(np.uint64) << _HALF | rows["value"].astype(np.uint32))
    partitions = _partitions(context, load_index(blobs, folder), ranks)
    return send(blobs, folder, f"centres-{partition}", rows, partitions[numbers])


@unless_committed
def settle_sets(context: Context, received: Received) -> Iterator[BatchedTally | GroupCounts | Unsettled]:
    blobs, ((folder, partition), payloads) = context.store.blobs, received
    rows = receive(blobs, payloads)
    sets, sizes, is_whole = _sets_of(rows)
    settled = is_whole[sets]
    yield _count_sizes(sizes[is_whole])
    merged = settled & (sizes <= context.settings.overlap.identity_set)[sets] & (rows["tag"] == 0)
    yield from _tally_merges(context, folder, f"settled-{partition}", rows.compress(merged), sets[merged])
    rest = rows.compress(~settled)
    context.count("identity_links_joined_last", int(np.count_nonzero(rest["tag"])) // 2)
    for message in send(blobs, folder, f"unsettled-{partition}", rest, np.zeros(len(rest), np.uint8)):
        yield Unsettled(folder, message.payload)


@unless_committed
def settle_rest(
    context: Context, unsettled: Iterable[tuple[str, Payload]]
) -> Iterator[BatchedTally | GroupCounts]:
    if not (unsettled := sorted(unsettled)):
        return
    blobs, folder, payloads = context.store.blobs, unsettled[0][0], [payload for _, payload in unsettled]

    def links() -> Iterator[Rows]:
        return (rows.compress(rows["tag"] > 0) for rows in (payload.rows(blobs) for payload in payloads))

    with ExitStack() as files:
        # All rows of one IRI are in one payload.
        iris = (np.unique(rows["hash"]) for rows in links())
        sets = DiskUnionFind(files, iris, most=sum(payload.stop - payload.start for payload in payloads))
        for rows in links():
            sets.join(rows["hash"], rows["value"])
        yield from map(_count_sizes, sets.count_members())

        spool = FileBlobs(Path(files.enter_context(TemporaryDirectory(prefix="idol-"))))
        by_partition = defaultdict(list)
        for number, payload in enumerate(payloads):
            rows = payload.rows(blobs)
            rows = rows.compress(rows["tag"] == 0)
            roots, sizes = sets.find(rows["hash"])
            # The number of its set fits in the two fields that a holder's row leaves free.
            rows["group"], rows["tag"] = np.divmod(roots, 2**32)
            merged = sizes <= context.settings.overlap.identity_set
            for message in send(spool, folder, str(number), rows[merged], roots[merged] % len(payloads)):
                by_partition[message.to[1]].append(message.payload)
        for partition, own in by_partition.items():
            rows = receive(spool, own)
            roots = rows["group"].astype(np.int64) << 32 | rows["tag"]
            yield from _tally_merges(context, folder, f"rest-{partition}", rows, roots)


def identity_totals(counts: Mapping[str, Indexes], largest_merged: int) -> IdentityTotals:
    nothing = np.empty((0, 2), np.int64)
    sizes, sets = counts.get(_SET_SIZES, nothing).T
    is_unmerged = sizes > largest_merged
    return IdentityTotals(
        links=int(counts.get(_LINKS, nothing)[:, 1].sum()),
        sets=int(sets.sum()),
        iris=int(sizes @ sets),
        largest_set=int(sizes.max(initial=0)),
        unmerged_sets=int(sets[is_unmerged].sum()),
        unmerged_iris=int(sizes[is_unmerged] @ sets[is_unmerged]),
    )


def _sorted_ends(scan: ScanBlob, chunks: Iterable[int]) -> tuple[Hashes, Hashes, Hashes]:
    """For each end of a link: its FQDN, its hash, and the other end's hash with a 1 for an object."""
    links = np.concatenate([scan.identity_links(chunk) for chunk in chunks])
    fqdns, iris, others = (
        np.append(links[first], links[second])
        for first, second in (("fqdn_a", "fqdn_b"), ("hash_a", "hash_b"), ("hash_b", "hash_a"))
    )
    by_hash = np.argsort(iris)
    order = by_hash[np.argsort(fqdns[by_hash], kind="stable")]
    return fqdns[order], iris[order], np.column_stack([others[order], order < len(links)])


def _partitions(context: Context, index: DistributionIndex, hashes: Hashes) -> np.ndarray:
    """By the low half of each hash. A partition has about a bucket of link ends."""
    return hashes.astype(np.uint32) % (2 * index.identity_links // context.settings.overlap.bucket_rows + 1)


def _sets_of(rows: Rows) -> tuple[Indexes, Indexes, np.ndarray]:
    """The number of each row's set; and for each set its size, and whether all its IRIs have rows here."""
    is_link = rows["tag"] > 0
    numbers, examples = number_distinct(np.append(rows["hash"], rows["value"][is_link]))
    own, neighbours = np.split(numbers, [len(rows)])
    sets = connected(own[is_link], neighbours, len(examples))
    sizes = np.bincount(sets)
    is_here = np.bincount(own, minlength=len(examples)) > 0
    return sets[own], sizes, np.bincount(sets[is_here], minlength=len(sizes)) == sizes


def _count_sizes(sizes: Indexes) -> GroupCounts:
    return count_per_group(_SET_SIZES, sizes, np.ones_like(sizes))


def _tally_merges(
    context: Context, folder: str, name: str, held: Rows, sets: Indexes
) -> Iterator[BatchedTally | GroupCounts]:
    """From the holders' rows of whole sets, and the number of each row's set."""
    blobs, holders = context.store.blobs, held["value"].astype(np.uint32)
    _, taken, of_iris = holder_sets(holders, held["hash"].copy())
    _, added, of_sets = holder_sets(holders, scramble(sets.astype(np.uint64)))
    both = Sets(np.append(of_iris.sizes, of_sets.sizes), np.append(of_iris.members, of_sets.members))
    index = load_index(blobs, folder)
    with write_tally(blobs, index, folder, name) as tally:
        changes = np.append(-np.bincount(taken), np.bincount(added))
        counts = list(tally_sets(context, index, tally, Term.MERGES, both, changes))
    yield from counts
    yield from in_batch(context, index, folder, tally.written())
