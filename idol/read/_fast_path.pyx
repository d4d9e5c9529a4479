"""The base of the fast Turtle and RDF/XML parsers. See idol.read.fast_path."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy, strstr

from idol.read.terms import FIRST, NIL, REST, resolve

cdef enum:
    # Bounds memory: long prefixes can make the output far larger than the input.
    MAX_OUTPUT_BYTES = 64 << 20
    # Bounds the C stack. Deeper statements go to the slow parsers, which do not recurse.
    MAX_DEPTH = 100
    LOOKAHEAD = 16


class NeedsSlowPath(Exception):
    """Leaves the current statement to the slow parser."""


cdef class FastParser:
    def __init__(self):
        self.lines, self.line_numbers = bytearray(), bytearray()

    def limit_depth(self, Py_ssize_t max_depth):
        self.max_depth = min(max_depth, MAX_DEPTH)

    def parse(self, bytes chunk not None, Py_ssize_t first_line):
        """Parse until a statement is incomplete or needs the slow parser. See `fast_path.Parsed`."""
        cdef const char* start = chunk
        cdef Py_ssize_t size, line, line_bytes, line_count, blank_nodes
        self.p = self.counted_to = start
        self.end = start + len(chunk)
        self.line_number, self.depth, self.line_bytes, self.line_count = first_line, 0, 0, 0
        while True:
            size, line, blank_nodes = self.p - start, self.line(), self.blank_nodes
            line_bytes, line_count = self.line_bytes, self.line_count
            try:
                self.statement()
            except NeedsSlowPath:
                break
        self.blank_nodes = blank_nodes
        lines = PyByteArray_AS_STRING(self.lines)[:line_bytes]
        line_numbers = memoryview(PyByteArray_AS_STRING(self.line_numbers)[:line_count * sizeof(int64_t)]).cast("q")
        return lines, line_numbers, size, line - first_line, self.end - self.p < LOOKAHEAD

    cdef int statement(self) except -1:
        raise NotImplementedError

    cdef Py_ssize_t line(self) noexcept:
        self.line_number += newlines_between(self.counted_to, self.p)
        self.counted_to = self.p
        return self.line_number

    cdef int descend(self) except -1:
        self.depth += 1
        if self.depth > self.max_depth:
            raise NeedsSlowPath
        return 0

    cdef bytes new_blank_node(self):
        self.blank_nodes += 1
        return b"_:idol-unnamed-%d" % self.blank_nodes

    cdef bytes collection(self, list items, Py_ssize_t line):
        rest = NIL
        for item in items[::-1]:
            node = self.new_blank_node()
            self.add(node, FIRST, item, line)
            self.add(node, REST, rest, line)
            rest = node
        return rest

    cdef int add(self, bytes subject, bytes predicate, bytes object, Py_ssize_t line) except -1:
        cdef Py_ssize_t size = len(subject) + len(predicate) + len(object) + 5
        if self.line_bytes + size > MAX_OUTPUT_BYTES:
            raise NeedsSlowPath
        cdef char* target = room(self.lines, self.line_bytes, size)
        memcpy(put_term(put_term(put_term(target, subject), predicate), object), b".\n", 2)
        (<int64_t*>room(self.line_numbers, self.line_count * sizeof(int64_t), sizeof(int64_t)))[0] = line
        self.line_bytes += size
        self.line_count += 1
        return 0


def count_newlines(bytes text not None):
    """Several times faster than `bytes.count`."""
    cdef const char* start = text
    return newlines_between(start, start + len(text))


cdef inline Py_ssize_t newlines_between(const char* p, const char* end) noexcept:
    cdef Py_ssize_t count = 0
    while p < end:
        p = <const char*>memchr(p, c'\n', end - p)
        if p == NULL:
            break
        p, count = p + 1, count + 1
    return count


cdef inline char* room(bytearray buffer, Py_ssize_t used, Py_ssize_t size) except NULL:
    if used + size > len(buffer):
        PyByteArray_Resize(buffer, 2 * (used + size))
    return PyByteArray_AS_STRING(buffer) + used


cdef inline char* put_term(char* target, bytes term) noexcept:
    memcpy(target, PyBytes_AS_STRING(term), len(term))
    target[len(term)] = c' '
    return target + len(term) + 1


cdef class BaseIri:
    """Resolves references like `terms.resolve`, with shortcuts for fragments and simple paths."""

    def __init__(self, bytes iri):
        self.iri = iri
        self.document, self.folder = resolve(iri, b""), resolve(iri, b"x").removesuffix(b"x")

    cdef bytes absolute(self, bytes reference):
        cdef const char* p = reference
        if has_scheme(p):
            return reference
        if p[0] == c'#':
            return self.document + reference
        if p[0] in b"\0/?. \t\n\v\f\r" or starts_with(p, b"\xc2\xa0", 2) or strstr(p, b"/.") or b"\0" in reference:
            return resolve(self.iri, reference)
        return self.folder + reference


cdef bint has_scheme(const char* p) noexcept:
    if not is_letter(p[0]):
        return False
    while is_letter(p[0]) or is_digit(p[0]) or p[0] in b"+-.":
        p += 1
    return p[0] == c':'


cdef bytes enclosed(bytes before, const char* start, Py_ssize_t length, bytes after):
    cdef bytes whole = PyBytes_FromStringAndSize(NULL, len(before) + length + len(after))
    cdef char* target = PyBytes_AS_STRING(whole)
    memcpy(target, PyBytes_AS_STRING(before), len(before))
    memcpy(target + len(before), start, length)
    memcpy(target + len(before) + length, PyBytes_AS_STRING(after), len(after))
    return whole
