"""The slow path: rewrite any valid N-Triples or N-Quads line as canonical N-Triples (RDF 1.2)."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, strlen

from idol.scan._fast cimport match_line
from idol.scan._grammar cimport (
    Triple, decode_utf8, is_character, is_digit, is_letter, is_xsd_string, needs_language, skip_scheme, starts_with
)
from idol.scan._native cimport Cursor, is_plain_in_iri, skip_plain_iri, skip_plain_text

cdef const char* ESCAPED = b'\b\t\n\f\r"\\\''
cdef const char* ESCAPE_LETTERS = b'btnfr"\\\''
cdef const char* HEX_DIGITS = b"0123456789ABCDEF"


@cython.final
cdef class Canonicaliser:
    """Each parsing method consumes input at `p`, writes canonical output at `out`, and returns success."""

    def __dealloc__(self):
        free(self.buffer)

    def triple(self, const uint8_t[::1] line, bint lenient):
        cdef Triple triple
        if line.shape[0] == 0:
            return None
        cdef int status = self.rewrite(&line[0], &line[0] + line.shape[0], lenient, &triple)
        if status == INVALID:
            raise ValueError(self.reason.decode())
        return triple.subject[:triple.end - triple.subject] if status == STATEMENT else None

    cdef int rewrite(self, Cursor line, Cursor end, bint lenient, Triple* triple) except -1 nogil:
        """Return a LineStatus. `triple` points into a buffer that the next call overwrites."""
        # At worst every byte is a control character that becomes \uXXXX.
        cdef Py_ssize_t needed = 6 * (end - line) + 16
        if needed > self.capacity:
            free(self.buffer)
            self.buffer = <uint8_t*>malloc(needed)
            self.capacity = needed if self.buffer else 0
            if self.buffer == NULL:
                raise MemoryError()
        self.p, self.end, self.out, self.lenient = line, end, self.buffer, lenient
        if self.at_line_end():
            return NO_STATEMENT
        if self.take("VERSION"):
            return NO_STATEMENT if self.version() else INVALID
        return STATEMENT if self.statement(triple) else INVALID

    cdef bint statement(self, Triple* triple) noexcept nogil:
        triple.subject = self.out
        if not self.node("the subject is not an IRI or a blank node"):
            return False
        triple.predicate = self.out + 1
        if not self.predicate():
            return False
        triple.object = self.out
        if not self.object(triple):
            return False
        triple.end = self.out
        triple.has_graph = not self.next_is(".")
        if triple.has_graph and not self.node("no full stop after the object"):
            return False
        if not self.take("."):
            return self.fail("no full stop after the graph name")
        return self.at_line_end() or self.fail("text after the full stop")

    cdef bint version(self) noexcept nogil:
        return self.next_is('"') and self.string() and self.at_line_end() or self.fail("bad VERSION directive")

    cdef bint object(self, Triple* triple) noexcept nogil:
        # Triple terms nest only in the object position, so a loop replaces recursion.
        cdef Py_ssize_t depth = 0
        while self.take("<<("):
            self.write("<<( ")
            if not (self.node("the subject is not an IRI or a blank node") and self.predicate()):
                return False
            depth += 1
        if not (self.literal(triple) if self.next_is('"') else self.node("the object is not an RDF term")):
            return False
        for _ in range(depth):
            if not self.take(")>>"):
                return self.fail("a triple term is not closed")
            self.write(" )>>")
        return True

    cdef bint node(self, const char* otherwise) noexcept nogil:
        if self.next_is("_:"):
            return self.blank_node()
        return self.iri() if self.next_is("<") and not self.next_is("<<") else self.fail(otherwise)

    cdef bint predicate(self) noexcept nogil:
        self.write(" ")
        if not (self.iri() if self.next_is("<") else self.fail("the predicate is not an IRI")):
            return False
        self.write(" ")
        return True

    cdef bint iri(self) noexcept nogil:
        cdef uint32_t code
        cdef Cursor start = self.out + 1
        self.copy_to(skip_plain_iri(self.p + 1, self.end))
        while self.p < self.end and self.p[0] != c'>':
            if not self.character(&code, False):
                return False
            if code < 0x80 and not is_plain_in_iri(code):
                return self.fail("a space in an IRI" if code == c' ' else "a forbidden character in an IRI")
            self.out = encode(code, self.out)
            self.copy_to(skip_plain_iri(self.p, self.end))
        if self.p == self.end:
            return self.fail("an IRI is not closed")
        self.copy_to(self.p + 1)
        return skip_scheme(start, self.out) != NULL or self.fail("a relative IRI")

    cdef bint blank_node(self) noexcept nogil:
        cdef uint32_t code
        cdef Cursor label = self.p + 2, p = label, stop = label
        while p < self.end:
            code = p[0]
            p = p + 1 if code < 0x80 else decode_utf8(p, self.end, &code)
            if p == NULL:
                return self.fail("invalid UTF-8")
            if starts_label(code) or stop > label and continues_label(code):
                stop = p
            elif code != c'.' or stop == label:
                break
        self.copy_to(stop)
        return stop > label or self.fail("a bad blank node label")

    cdef bint literal(self, Triple* triple) noexcept nogil:
        if not self.string():
            return False
        cdef uint8_t* suffix = self.out
        triple.suffix = suffix
        if self.next_is("@"):
            return self.language()
        if self.take("^^"):
            self.write("^^")
            if not (self.iri() if self.next_is("<") else self.fail("the datatype is not an IRI")):
                return False
            if needs_language(suffix + 2, self.out) and not self.lenient:
                return self.fail("rdf:langString without a language tag")
            if is_xsd_string(suffix + 2, self.out):
                self.out = suffix
        return True

    cdef bint string(self) noexcept nogil:
        cdef uint32_t code
        self.copy_to(skip_plain_text(self.p + 1, self.end))
        while self.p < self.end and self.p[0] not in b'"\r\n':
            if not self.character(&code, True):
                return False
            self.out = encode_in_string(code, self.out)
            self.copy_to(skip_plain_text(self.p, self.end))
        if self.p == self.end or self.p[0] != c'"':
            return self.fail("a literal is not closed")
        self.copy_to(self.p + 1)
        return True

    cdef bint language(self) noexcept nogil:
        cdef Cursor subtag
        cdef bint first = True
        while first or starts_with(self.p, self.end, "-", 1):
            if starts_with(self.p, self.end, "--ltr", 5) or starts_with(self.p, self.end, "--rtl", 5):
                self.copy_to(self.p + 5)
                break
            self.copy_to(self.p + 1)
            subtag = self.p
            while self.p < self.end and (is_letter(self.p[0]) or is_digit(self.p[0]) and not first):
                self.out[0] = self.p[0] | 0x20
                self.out += 1
                self.p += 1
            if self.p == subtag or self.p - subtag > 8 and not self.lenient:
                return self.fail("a bad language tag")
            first = False
        return True

    cdef bint character(self, unsigned int* code, bint in_string) noexcept nogil:
        cdef int i
        if self.p[0] >= 0x80:
            self.p = decode_utf8(self.p, self.end, code)
            return self.p != NULL or self.fail("invalid UTF-8")
        if self.p[0] != c'\\':
            code[0] = self.p[0]
            self.p += 1
            return True
        if self.end - self.p > 1 and self.p[1] in b"uU":
            return self.numeric_escape(code, 4 if self.p[1] == c'u' else 8)
        if self.end - self.p > 1 and in_string:
            for i in range(8):
                if self.p[1] == ESCAPE_LETTERS[i]:
                    code[0] = ESCAPED[i]
                    self.p += 2
                    return True
        return self.fail("a bad escape" if in_string else "a forbidden character in an IRI")

    cdef bint numeric_escape(self, unsigned int* code, int digits) noexcept nogil:
        cdef uint8_t c
        cdef int i
        if self.end - self.p < 2 + digits:
            return self.fail("a bad escape")
        code[0] = 0
        for i in range(digits):
            c = self.p[2 + i]
            if not (is_digit(c) or c'a' <= (c | 0x20) <= c'f'):
                return self.fail("a bad escape")
            code[0] = code[0] << 4 | (c - c'0' if is_digit(c) else (c | 0x20) - c'a' + 10)
        self.p += 2 + digits
        return is_character(code[0]) or self.fail("an escape of a surrogate or of no character")

    cdef bint next_is(self, const char* text) noexcept nogil:
        while self.p < self.end and self.p[0] in b" \t":
            self.p += 1
        return starts_with(self.p, self.end, text, strlen(text))

    cdef bint take(self, const char* text) noexcept nogil:
        if not self.next_is(text):
            return False
        self.p += strlen(text)
        return True

    cdef bint at_line_end(self) noexcept nogil:
        return self.next_is("#") or self.p == self.end

    cdef void write(self, const char* text) noexcept nogil:
        memcpy(self.out, text, strlen(text))
        self.out += strlen(text)

    cdef void copy_to(self, Cursor stop) noexcept nogil:
        memcpy(self.out, self.p, stop - self.p)
        self.out += stop - self.p
        self.p = stop

    cdef bint fail(self, const char* reason) noexcept nogil:
        self.reason = reason
        return False


cdef uint8_t* encode(uint32_t code, uint8_t* out) noexcept nogil:
    cdef int i, length = 1 if code < 0x80 else 2 if code < 0x800 else 3 if code < 0x10000 else 4
    for i in range(length - 1, 0, -1):
        out[i] = 0x80 | code & 0x3F
        code >>= 6
    out[0] = code if length == 1 else code | 0xFF00 >> length
    return out + length


cdef uint8_t* encode_in_string(uint32_t code, uint8_t* out) noexcept nogil:
    cdef int i
    # All of ESCAPED but the apostrophe, which is written as it is.
    for i in range(7):
        if code == <uint32_t>ESCAPED[i]:
            out[0], out[1] = c'\\', ESCAPE_LETTERS[i]
            return out + 2
    if code >= 0x20 and code not in (0x7F, 0xFFFE, 0xFFFF):
        return encode(code, out)
    out[0], out[1] = c'\\', c'u'
    for i in range(4):
        out[2 + i] = HEX_DIGITS[code >> 12 - 4 * i & 0xF]
    return out + 6


cdef bint starts_label(uint32_t c) noexcept nogil:
    return (
        is_letter(c) or is_digit(c) or c == c'_'
        or 0xC0 <= c <= 0x2FF and c != 0xD7 and c != 0xF7
        or 0x370 <= c <= 0x1FFF and c != 0x37E
        or 0x200C <= c <= 0x200D or 0x2070 <= c <= 0x218F or 0x2C00 <= c <= 0x2FEF or 0x3001 <= c <= 0xD7FF
        or 0xF900 <= c <= 0xFDCF or 0xFDF0 <= c <= 0xFFFD or 0x10000 <= c <= 0xEFFFF
    )


cdef bint continues_label(uint32_t c) noexcept nogil:
    return c == c'-' or c == 0xB7 or 0x300 <= c <= 0x36F or 0x203F <= c <= 0x2040


def canonical_length(bytes lines not None):
    """The bytes of the leading lines that are canonical triples already."""
    cdef Cursor start = lines, end = start + len(lines), p = start, following
    cdef Triple triple
    while (following := match_line(p, end, 0, &triple)) != NULL and not triple.has_graph:
        p = following
    return p - start
