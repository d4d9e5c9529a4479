"""Finds where a JSON value ends, without decoding it, and measures what decoding it would take."""

cimport cython
from libc.string cimport memchr, memcmp

cdef enum:
    # Brackets deeper than this are measured as one.
    LEVELS = 64
    # A double keeps this many digits.
    EXACT_DIGITS = 15


@cython.final
cdef class Extent:
    """Invalid text has an extent too, so that a slip in one value does not hide where the next begins."""

    cdef readonly bint is_complete
    cdef readonly Py_ssize_t max_depth, values
    # For each object, its longest string times the values inside it: in triples, an IRI is repeated.
    cdef readonly double repeated_bytes
    # It has a @context, a key that may spell that with escapes, or a number that a double would round.
    cdef readonly bint needs_decoding
    # It has the string "@graph".
    cdef readonly bint names_graph
    cdef Py_ssize_t depth
    cdef bint after_colon
    cdef Py_ssize_t[LEVELS] values_before, longest

    def advance(self, bytes data not None, Py_ssize_t start, bint is_final):
        """Scan to the end of the value, or to the last whole token of `data`. Return that position."""
        if not 0 <= start <= len(data):
            raise IndexError("the start is not within the data")
        cdef const char* text = data
        return self.scan(text + start, text + len(data), is_final) - text

    def advance_objects(self, bytes data not None, Py_ssize_t start, Py_ssize_t stop):
        """Scan objects that only commas separate. Return the end of the last that is whole before `stop`, and their number.

        The measures also cover the object that was cut.
        """
        if not 0 <= start <= min(stop, len(data)):
            raise IndexError("the start is not within the data")
        cdef const char* text = data
        cdef const char* following
        cdef const char* end = text + min(stop, len(data))
        cdef const char* p = text + start
        cdef Py_ssize_t last = start, count = 0
        while p < end and p[0] == c'{':
            self.is_complete = False
            p = self.scan(p, end, False)
            following = skip_space(p, end)
            if not self.is_complete or following == end or following[0] not in b",]":
                break
            last, count = p - text, count + 1
            p = skip_space(following + 1, end) if following[0] == c',' else end
        return last, count

    cdef const char* scan(self, const char* p, const char* end, bint is_final) noexcept:
        cdef const char* stop
        while not self.is_complete:
            p = skip_space(p, end)
            if p == end or not self.depth and p[0] in b",]}":
                break
            stop = self.token(p, end, is_final)
            if stop == NULL:
                break
            self.after_colon, self.is_complete, p = p[0] == c':', not self.depth, stop
        return p

    cdef inline const char* token(self, const char* p, const char* end, bint is_final) noexcept:
        """Return the end of the token, or NULL if more text may change it."""
        if p[0] == c'"':
            return self.string(p, end, is_final)
        if p[0] in b"[{":
            self.values += 1
            self.depth += 1
            self.max_depth = max(self.max_depth, self.depth)
            if self.depth < LEVELS:
                self.values_before[self.depth], self.longest[self.depth] = self.values, 0
        elif p[0] in b"]}":
            if self.depth < LEVELS:
                self.repeated_bytes += <double>(self.values - self.values_before[self.depth]) * self.longest[self.depth]
            self.depth -= 1
        elif p[0] not in b",:":
            return self.word(p, end, is_final)
        return p + 1

    cdef inline const char* string(self, const char* start, const char* end, bint is_final) noexcept:
        """A quote ends the string only where JSON can go on after it, so a stray one costs one value."""
        cdef const char* quote = start
        cdef const char* following
        while True:
            quote = <const char*>memchr(quote + 1, c'"', end - quote - 1)
            if quote == NULL:
                return NULL
            if is_escaped(quote):
                continue
            following = skip_space(quote + 1, end)
            if following == end and not is_final:
                return NULL
            if following == end or following[0] in b",:]}" or following > quote + 1 and following[0] in b'"[{/':
                break
        cdef Py_ssize_t size = quote + 1 - start, level = min(self.depth, LEVELS - 1)
        cdef bint is_key = following < end and following[0] == c':'
        self.values += not is_key
        if is_key or self.after_colon:
            self.longest[level] = max(self.longest[level], size)
        if is_key and (size == 10 and not memcmp(start, b'"@context"', 10) or memchr(start, c'\\', size)):
            self.needs_decoding = True
        self.names_graph |= size == 8 and not memcmp(start, b'"@graph"', 8)
        return quote + 1

    cdef inline const char* word(self, const char* start, const char* end, bint is_final) noexcept:
        cdef const char* p = start
        cdef bint has_exponent = False
        while p < end and not (is_space(p[0]) or p[0] in b",[]{}" or p[0] == c':' and self.depth):
            has_exponent |= p[0] in b"eE"
            p += 1
        if p == end and not is_final:
            return NULL
        self.values += 1
        if start[0] in b"-0123456789" and (has_exponent or p - start > EXACT_DIGITS or p - start == 2 and start[1] == c'0' and start[0] == c'-'):
            self.needs_decoding = True
        return p


cdef inline bint is_escaped(const char* quote) noexcept:
    """The quote that opens the string ends the search backwards."""
    cdef const char* p = quote
    while (p - 1)[0] == c'\\':
        p -= 1
    return (quote - p) % 2


cdef inline const char* skip_space(const char* p, const char* end) noexcept:
    while p < end and is_space(p[0]):
        p += 1
    return p


cdef inline bint is_space(char c) noexcept:
    return c in b" \t\n\r\v\f"
