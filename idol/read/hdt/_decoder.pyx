"""Turns the parts of an HDT file into N-Triples. A checksum proves little, so every number is checked."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memcpy

from idol.read._fast_path cimport enclosed, is_digit, is_letter

from idol.read.hdt.terms import as_term

cdef enum:
    CACHED_TERMS = 1 << 14
    MAX_CACHED_TERM_BYTES = 256


class _Inconsistent(Exception):
    pass


@cython.final
cdef class Sequence:
    """Numbers of `width` bits, packed low bit first. A bitmap is a sequence of width 1."""

    cdef const unsigned char[::1] data
    cdef uint64_t width, count

    def __init__(self, const unsigned char[::1] data not None, uint64_t width, uint64_t count):
        """If `data` was cut short, the sequence has only the numbers that are whole."""
        if width > 64:
            raise ValueError("a number has at most 64 bits")
        self.data, self.width = data, width
        self.count = min(count, 8 * <uint64_t>len(data) // width) if width else count

    cdef inline uint64_t at(self, uint64_t index) except? 0xFFFFFFFFFFFFFFFF:
        if index >= self.count:
            raise _Inconsistent("a sequence or bitmap is shorter than the others require")
        cdef uint64_t bit = index * self.width, value = 0, taken = 0
        while taken < self.width:
            value |= (<uint64_t>self.data[bit // 8] >> bit % 8) << taken
            taken += 8 - bit % 8
            bit += 8 - bit % 8
        return value if self.width == 64 else value & ((<uint64_t>1 << self.width) - 1)


@cython.final
cdef class Section:
    """Front-coded strings: in a block, each after the first says how many bytes it shares with the one before."""

    cdef const unsigned char[::1] text
    cdef Sequence offsets
    cdef uint64_t count, block_size, max_term_bytes, decoded_bytes
    # The string that was decoded last, its length, and the index and offset of the next.
    cdef bytearray string
    cdef uint64_t length, next_index, next_offset
    cdef list cached_terms
    cdef uint64_t[CACHED_TERMS] cached_indexes

    def __init__(self, const unsigned char[::1] text not None, Sequence offsets not None, count, block_size, max_term_bytes):
        self.text, self.offsets, self.count, self.block_size = text, offsets, count, block_size
        self.max_term_bytes, self.string, self.cached_terms = max_term_bytes, bytearray(), [None] * CACHED_TERMS

    cdef bytes term(self, uint64_t index):
        if index >= self.count or not self.block_size:
            raise _Inconsistent("a triple names a term that the dictionary lacks")
        cdef uint64_t slot = index % CACHED_TERMS
        cdef bytes term = self.cached_terms[slot]
        if term is not None and self.cached_indexes[slot] == index:
            return term
        cdef uint64_t first = index - index % self.block_size
        if not first < self.next_index <= index + 1:
            self.next_index, self.next_offset = first, self.offsets.at(index // self.block_size)
        while self.next_index <= index:
            self.decode_next(self.next_index == first)
        term = spelled(PyByteArray_AS_STRING(self.string), min(self.length, self.max_term_bytes))
        if len(term) <= MAX_CACHED_TERM_BYTES:
            self.cached_terms[slot], self.cached_indexes[slot] = term, index
        return term

    cdef inline int decode_next(self, bint begins_block) except -1:
        cdef uint64_t shared = 0 if begins_block else self.take_number(), size = len(self.text)
        if shared > self.length or self.next_offset >= size:
            raise _Inconsistent("a string of the dictionary is malformed")
        cdef const char* rest = <const char*>&self.text[self.next_offset]
        cdef const char* end = <const char*>memchr(rest, 0, size - self.next_offset)
        if end == NULL:
            raise _Inconsistent("a string of the dictionary has no end")
        self.length = shared + (end - rest)
        # The beginning of a longer string is enough to have its statement refused as too long.
        cdef uint64_t kept = min(self.length, self.max_term_bytes)
        if kept > <uint64_t>len(self.string):
            PyByteArray_Resize(self.string, kept)
        if kept > shared:
            memcpy(PyByteArray_AS_STRING(self.string) + shared, rest, kept - shared)
        self.next_index += 1
        self.next_offset += end - rest + 1
        self.decoded_bytes += end - rest + 1
        return 0

    cdef inline uint64_t take_number(self) except? 0:
        cdef uint64_t value = 0, shift = 0
        cdef unsigned char byte
        while shift < 63 and self.next_offset < <uint64_t>len(self.text):
            byte = self.text[self.next_offset]
            self.next_offset += 1
            value |= <uint64_t>(byte & 0x7F) << shift
            if byte & 0x80:
                return value
            shift += 7
        raise _Inconsistent("a string of the dictionary is malformed")


@cython.final
cdef class Dictionary:
    """Ids start at 1. Those of subjects and of objects each go on after the terms that are both."""

    cdef Section shared, subjects, predicates, objects

    def __init__(self, Section shared not None, Section subjects not None, Section predicates not None, Section objects not None):
        self.shared, self.subjects, self.predicates, self.objects = shared, subjects, predicates, objects

    @property
    def decoded_bytes(self):
        return self.shared.decoded_bytes + self.subjects.decoded_bytes + self.predicates.decoded_bytes + self.objects.decoded_bytes

    cdef inline bytes node(self, uint64_t id, Section own):
        return self.shared.term(id - 1) if id <= self.shared.count else own.term(id - 1 - self.shared.count)


@cython.final
cdef class Triples:
    """`predicates` lists each subject's predicates, and `objects` each such pair's objects."""

    cdef Dictionary dictionary
    cdef Sequence ends_subject, ends_pair, predicates, objects
    cdef uint64_t subjects_done, pairs_done
    # The count of triples taken, and why no more could be.
    cdef readonly uint64_t position
    cdef readonly str failure

    def __init__(
        self,
        Dictionary dictionary not None,
        Sequence ends_subject not None,
        Sequence ends_pair not None,
        Sequence predicates not None,
        Sequence objects not None,
    ):
        self.dictionary, self.predicates, self.objects = dictionary, predicates, objects
        self.ends_subject, self.ends_pair, self.failure = ends_subject, ends_pair, ""

    def take(self, uint64_t size):
        """Return the next lines: about `size` bytes, fewer if the terms are costly to find, and none at the end."""
        cdef list pieces = []
        cdef Dictionary dictionary = self.dictionary
        cdef Section shared = dictionary.shared, objects = dictionary.objects, predicates = dictionary.predicates
        cdef bytes subject = None, pair = None, object_
        cdef uint64_t written = 0, stop = shared.decoded_bytes + objects.decoded_bytes + predicates.decoded_bytes + 16 * size
        try:
            while self.position < self.objects.count and written < size and not self.failure:
                if shared.decoded_bytes + objects.decoded_bytes + predicates.decoded_bytes > stop:
                    break
                if pair is None:
                    subject = subject or dictionary.node(self.subjects_done + 1, dictionary.subjects)
                    pair = b" ".join([subject, predicates.term(self.predicates.at(self.pairs_done) - 1), b""])
                object_ = dictionary.node(self.objects.at(self.position), objects)
                line = enclosed(pair, object_, len(object_), b" .\n")
                if self.ends_pair.at(self.position):
                    if self.ends_subject.at(self.pairs_done):
                        self.subjects_done, subject = self.subjects_done + 1, None
                    self.pairs_done, pair = self.pairs_done + 1, None
                pieces.append(line)
                written += len(line)
                self.position += 1
        except _Inconsistent as error:
            self.failure = str(error)
        return b"".join(pieces)


cdef inline bytes spelled(const char* text, Py_ssize_t length):
    """Most strings need no escape. `as_term` takes the others."""
    cdef Py_ssize_t i, quotes = 0, brackets = 0, last = length - 1
    cdef bint needs_escape = length < 2
    cdef char c
    for i in range(length):
        c = text[i]
        quotes += c == c'"'
        brackets += (c == c'<') | (c == c'>')
        # 0xED may begin a surrogate.
        needs_escape |= (c == c'\\') | (c == c'\n') | (c == c'\r') | (<unsigned char>c == 0xED)
    if needs_escape:
        pass
    elif text[0] == c'_':
        if text[1] == c':' and length > 2 and text[2] != c'-' and is_plain(text + 2, length - 2):
            return text[:length]
    elif text[0] != c'"':
        if not brackets:
            return enclosed(b"<", text, length, b">")
    elif quotes == 2:
        i = <const char*>memchr(text + 1, c'"', last) - text
        if i == last or text[i + 1] == c'@' and i + 1 < last and is_plain(text + i + 2, last - i - 1):
            return text[:length]
        if brackets == 2 and i + 3 < last and text[i + 1] == text[i + 2] == c'^' and text[i + 3] == c'<' and text[last] == c'>':
            return text[:length]
    return as_term(text[:length])


cdef inline bint is_plain(const char* name, Py_ssize_t length) noexcept:
    cdef Py_ssize_t i
    for i in range(length):
        if not (is_letter(name[i]) or is_digit(name[i]) or name[i] in b"_-"):
            return False
    return True
