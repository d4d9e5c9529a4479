"""The blob that a scan leaves: tables of hashes, the filters, the identity links, partitions and schema.

Each table is sorted by FQDN key and then by hash, and has a directory with one segment for each FQDN. Most
content triples are ground, and most loose triples are spelled as they were. So those two tables store only
what the others lack, and a Bitmap says where it goes.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cached_property, partial
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from idol.model.schema import Schema
from idol.model.statistics import Partitions
from idol.scan._hashes import interleave
from idol.scan.arrays import Hashes, lengths_of_runs, starts_of_runs
from idol.scan.bitmap import Bitmap
from idol.scan.filters import SLICE, Filter, Slices
from idol.scan.identity import count_chunks, iris_in, links_of, read_chunk
from idol.scan.schema_section import decode_schema, encode_schema
from idol.store.backend import Blobs
from idol.store.sections import SectionReader, SectionWriter, read_sections

HASH = np.dtype("<u8")
HASH_SPACE = 2**64
# The checksum changes when the segment's content does.
SEGMENT = np.dtype([("fqdn", "<u8"), ("start", "<i8"), ("count", "<i8"), ("checksum", "<u8")])
Segments = NDArray[np.void]
_MOST_ROWS = 2**20


class Part(StrEnum):
    # The fingerprints of the ground triples, by subject FQDN, each with its predicate's number.
    TRIPLES = "triples"
    # The hashes of the IRIs that are subjects.
    SUBJECTS = "subjects"
    # The hashes of the IRIs that may be links, each with a predicate's number and a bundle (idol.scan.rows).
    LINKS = "links"
    # One fingerprint for each triple of each distinct component.
    COMPONENTS = "components"
    # TRIPLES and COMPONENTS as one.
    CONTENT = "content"
    # The fingerprints of the content in its loose spelling.
    LOOSE = "loose"
    # Both ends of each identity link, and two numbers about each. Only idol.overlap.identity writes these.
    LINKED = "linked"
    LINKED_TO = "linked_to"


# Bitmaps by row of CONTENT: it is a component's; it is no loose triple.
IS_COMPONENT, IS_RESPELLED = "content.is_component", "content.is_respelled"
# The rows of LOOSE that CONTENT lacks, and the bitmap by row of LOOSE that marks them.
RESPELLINGS, IS_RESPELLING = "loose.respellings", "loose.is_respelling"


def predicate_number_type(predicates: int) -> np.dtype[np.unsignedinteger]:
    return np.dtype("<u1" if predicates <= 2**8 else "<u2" if predicates <= 2**16 else "<u4")


def segments_of(fqdns: NDArray[np.unsignedinteger], checksums: Hashes) -> Segments:
    """The segments, without their starts, of rows in FQDN order."""
    starts = starts_of_runs(fqdns)
    segments = np.zeros(len(starts), SEGMENT)
    segments["fqdn"] = fqdns[starts]
    segments["count"] = lengths_of_runs(starts, len(fqdns))
    segments["checksum"] = np.add.reduceat(checksums, starts)
    return segments


def write_directory(writer: SectionWriter, part: Part, pieces: list[Segments]) -> Segments:
    """Join the segments of consecutive windows, in which an FQDN may go on from one to the next."""
    if len(pieces) == 1:
        directory = pieces[0]
    else:
        joined = np.concatenate(pieces)
        directory = segments_of(joined["fqdn"], joined["checksum"])
        directory["count"] = np.add.reduceat(joined["count"], starts_of_runs(joined["fqdn"]))
    directory["start"] = np.cumsum(directory["count"]) - directory["count"]
    writer.append(f"{part}.directory", directory)
    return directory


def write_schema(writer: SectionWriter, schema: Schema) -> None:
    writer.append("schema", np.frombuffer(encode_schema(schema), np.uint8))


class ScanBlob:
    def __init__(self, sections: SectionReader) -> None:
        self._sections = sections

    @property
    def has_content(self) -> bool:
        """A scan of format 1 has only its ground triples."""
        return f"{Part.CONTENT}.directory" in self._sections

    def partitions(self) -> Partitions:
        return self._sections.json("partitions", Partitions)

    def schema(self) -> Schema | None:
        """None for a lean scan, or one of format 1."""
        if "schema" not in self._sections:
            return None
        return decode_schema(self._sections.array("schema", np.uint8).data)

    def subject_fqdns(self) -> list[str]:
        """All of them, but a scan of format 1 has only those that its partitions list."""
        if "subject_fqdns" in self._sections:
            return self._sections.json("subject_fqdns", list[str])
        return list(self.partitions().subject_fqdns)

    @cached_property
    def predicates(self) -> list[str]:
        """Every predicate, in order; its place is its number."""
        return self._sections.json("predicates", list[str])

    @cached_property
    def predicate_hashes(self) -> Hashes:
        return self._sections.array("predicates.hashes", HASH)

    def directory(self, part: Part, start: int = 0, stop: int | None = None) -> Segments:
        return self._sections.array(f"{part}.directory", SEGMENT, start, stop)

    def segment(self, part: Part, fqdn: int) -> tuple[int, int]:
        """The start and stop of the rows of one FQDN key."""
        found = with_fqdn(self.directory(part), fqdn)
        return (int(found["start"][0]), int(found["start"][0] + found["count"][0])) if len(found) else (0, 0)

    def hashes(self, part: Part, start: int = 0, stop: int | None = None) -> Hashes:
        if part not in (Part.CONTENT, Part.LOOSE):
            return self._sections.array(part, HASH, start, stop)
        stop = int(self.directory(part)["count"].sum()) if stop is None else stop
        if start >= stop:
            return np.empty(0, HASH)
        if part is Part.CONTENT:
            return self._interleaved(
                IS_COMPONENT, Part.COMPONENTS, partial(self.hashes, Part.TRIPLES), start, stop
            )
        return self._interleaved(IS_RESPELLING, RESPELLINGS, self._unchanged_content, start, stop)

    def predicate_numbers(self, part: Part, start: int = 0, stop: int | None = None) -> NDArray[np.uint32]:
        stored = self._sections.array(
            f"{part}.predicates", predicate_number_type(len(self.predicate_hashes)), start, stop
        )
        return stored.astype(np.uint32)

    def bundles(self, start: int = 0, stop: int | None = None) -> Hashes:
        return self._sections.array(f"{Part.LINKS}.bundles", HASH, start, stop)

    def position(self, part: Part, start: int, stop: int, value: int) -> int:
        """Of the first hash that is not below `value`, in the segment from `start` to `stop`."""
        if value <= 0 or value >= HASH_SPACE or start == stop:
            return start if value <= 0 else stop
        # Hashes are uniform, so the first guess is nearly always within the margin.
        guess = start + (stop - start) * value // HASH_SPACE
        margin = 2 * isqrt(stop - start) + 8
        while True:
            low, high = max(start, guess - margin), min(stop, guess + margin)
            place = low + int(np.searchsorted(self.hashes(part, low, high), np.uint64(value)))
            if (place > low or low == start) and (place < high or high == stop):
                return place
            margin *= 8

    def holds(self, part: Part, start: int, stop: int, keys: Hashes) -> NDArray[np.bool_]:
        """For each of the sorted keys, whether the segment holds it. Reads only the span of the keys."""
        if len(keys):
            start, stop = (
                self.position(part, start, stop, value) for value in (int(keys[0]), int(keys[-1]) + 1)
            )
        if not len(keys) or start == stop:
            return np.zeros(len(keys), bool)
        held = self.hashes(part, start, stop)
        return np.asarray(held.take(np.searchsorted(held, keys), mode="clip") == keys)

    @property
    def identity_chunks(self) -> int:
        return count_chunks(self._sections)

    def identity_links(self, chunk: int) -> NDArray[np.void]:
        """Rows of IDENTITY_LINK, as the distribution states them: in either direction, and with repeats."""
        return links_of(read_chunk(self._sections, chunk))

    def identity_iris(self, hashes: Hashes) -> dict[int, str]:
        """The text of those IRIs that are in an identity link. This reads every chunk."""
        chunks = (read_chunk(self._sections, chunk) for chunk in range(self.identity_chunks))
        return {key: iri for text in chunks for key, iri in iris_in(text, hashes)}

    @cached_property
    def filter_slices(self) -> Slices:
        return self._sections.array("filters.directory", SLICE)

    def filter(self, fqdn: int) -> Filter:
        return Filter(with_fqdn(self.filter_slices, fqdn), partial(self._sections.array, "filters", np.uint8))

    def _interleaved(
        self, bitmap: str, section: str, read_others: Callable[[int, int], Hashes], start: int, stop: int
    ) -> Hashes:
        """Rows that come from `section` where the bitmap is set, and from `read_others` elsewhere."""
        before, is_set = Bitmap(self._sections, bitmap).window(start, stop)
        count = int(np.count_nonzero(is_set))
        others = read_others(start - before, stop - before - count)
        if not count:
            return others
        return interleave(
            is_set.view(np.uint8), self._sections.array(section, HASH, before, before + count), others
        )

    def _unchanged_content(self, start: int, stop: int) -> Hashes:
        """A range of those rows of CONTENT that are loose triples too."""
        if start == stop:
            return np.empty(0, HASH)
        if IS_RESPELLED not in self._sections:
            return self.hashes(Part.CONTENT, start, stop)
        respelled = Bitmap(self._sections, IS_RESPELLED)
        start, stop = respelled.place_of_zero(start), respelled.place_of_zero(stop - 1) + 1
        # Few rows may be spread over many, so read them in pieces.
        spans = [(first, min(first + _MOST_ROWS, stop)) for first in range(start, stop, _MOST_ROWS)]
        return np.concatenate(
            [self.hashes(Part.CONTENT, *span)[~respelled.window(*span)[1]] for span in spans]
        )


def with_fqdn(rows: NDArray[np.void], fqdn: int) -> NDArray[np.void]:
    """Of rows in order of their "fqdn" column."""
    key = np.uint64(fqdn)
    return rows[bisect_left(rows["fqdn"], key) : bisect_right(rows["fqdn"], key)]


@contextmanager
def open_scan(blobs: Blobs, name: str) -> Iterator[ScanBlob]:
    with read_sections(blobs, name) as sections:
        yield ScanBlob(sections)
