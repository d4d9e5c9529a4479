"""The fast path for Turtle's triples. Directives, graphs, N3 and errors go to the slow parser."""

cimport cython
from libc.string cimport strcspn

from idol.read._fast_path cimport BaseIri, FastParser, enclosed, has_scheme, is_digit, is_letter, is_non_ascii, starts_with

from idol.read._fast_path import NeedsSlowPath
from idol.read import terms

cdef bytes TYPE = terms.TYPE, REIFIES = terms.REIFIES
cdef bytes INTEGER, DECIMAL, DOUBLE, BOOLEAN
INTEGER, DECIMAL, DOUBLE, BOOLEAN = (
    b'"^^<%s%s>' % (terms.XSD, name) for name in (b"integer", b"decimal", b"double", b"boolean")
)

cdef enum:
    RECENT_PREFIXES = 32


@cython.final
cdef class FastTurtle(FastParser):
    """`prefixes` is shared with the slow parser, which adds to it as it reads directives."""

    cdef dict prefixes
    # Pairs of a prefix with its colon, and its IRIs' opening text. They spare most lookups in `prefixes`.
    cdef list recent_prefixes
    cdef BaseIri base
    cdef bint in_graph
    # Not empty inside a statement that the slow parser has opened; the predicate only after a comma.
    cdef bytes subject
    cdef readonly bytes predicate

    def __init__(self, dict prefixes):
        super().__init__()
        self.prefixes, self.base = prefixes, BaseIri(b"")
        self.recent_prefixes = [None] * RECENT_PREFIXES

    def set_context(self, bytes base, bint in_graph, bytes subject, bytes predicate):
        """Call it whenever the slow parser has read something."""
        self.in_graph, self.subject, self.predicate = in_graph, subject, predicate
        self.recent_prefixes = [None] * RECENT_PREFIXES
        if base != self.base.iri:
            self.base = BaseIri(base)

    cdef int statement(self) except -1:
        if self.subject:
            return self.next_object()
        cdef bint may_stand_alone = self.ahead() == c'[' or starts_with(self.p, b"<<", 2)
        if starts_with(self.p, b"<<(", 3):
            raise NeedsSlowPath
        subject = self.node()
        if not (may_stand_alone and self.at_closer()):
            self.predicates(subject)
        if self.in_graph and self.p[0] == c'}':
            return 0
        # The next byte must rule out that the full stop belongs to a name or a number.
        if self.p[0] != c'.' or self.p[1] in b"\0.eE%\\" or is_digit(self.p[1]):
            raise NeedsSlowPath
        self.take_mark()
        return 0

    cdef int next_object(self) except -1:
        """Parse one object of an open statement, with the `,` or `;` that confirms it."""
        predicate = self.predicate or self.verb()
        self.annotated_object(self.subject, predicate)
        cdef char mark = self.ahead()
        if mark not in b",;":
            raise NeedsSlowPath
        self.take_mark()
        self.predicate = predicate if mark == c',' else b""
        return 0

    cdef inline int take_mark(self) except -1:
        """Consume a `.`, `,` or `;`, unless it may belong to the name before it."""
        cdef const char* mark = self.p
        self.p += 1
        if (mark - 1)[0] in b' \t\r\n">])' or self.p[0] in b'\r\n<"[':
            return 0
        cdef const char* following = self.p
        while following[0] in b" \t":
            following += 1
        if not following[0] or mark[0] == c'.' and following[0] in b".,;":
            raise NeedsSlowPath
        if following == self.p and skip_prefix(following)[0] != c':' and not starts_with(following, b"_:", 2):
            if mark[0] != c',' or not is_digit(following[0]):
                raise NeedsSlowPath
        return 0

    cdef inline bytes verb(self):
        self.ahead()
        return TYPE if self.take_word(b"a", 1) else self.iri()

    cdef int predicates(self, bytes subject) except -1:
        """Parse a predicate-object list, and stop at the first byte that cannot continue it."""
        while True:
            predicate = self.verb()
            while True:
                self.annotated_object(subject, predicate)
                if not self.take(c','):
                    break
            if not self.take(c';'):
                return 0
            while self.take(c';'):
                pass
            if self.at_closer():
                return 0

    cdef inline int annotated_object(self, bytes subject, bytes predicate) except -1:
        self.ahead()
        cdef Py_ssize_t line = self.line()
        object = self.object()
        self.add(subject, predicate, object, line)
        if self.ahead() in b"~{":
            self.annotations(triple_term(subject, predicate, object), line)
        return 0

    cdef int annotations(self, bytes triple, Py_ssize_t line) except -1:
        """A `{| |}` block describes the reifier just before it, or else a new one."""
        while self.ahead() == c'~' or starts_with(self.p, b"{|", 2):
            reifier = self.reifier()
            self.add(reifier, REIFIES, triple, line)
            if self.take_marks(b"{|", 2):
                self.descend()
                self.predicates(reifier)
                self.close(b"|}", 2)
        return 0

    cdef bytes reifier(self):
        """The node that a `~` names, or a new one."""
        if self.ahead() != c'~':
            return self.new_blank_node()
        if (self.p - 1)[0] not in b' \t\r\n">]}':
            # It may be part of the name before it.
            raise NeedsSlowPath
        self.p += 1
        if starts_with(self.p, b"<<", 2) if self.ahead() == c'<' else self.p[0] not in b"[_" and skip_prefix(self.p)[0] != c':':
            return self.new_blank_node()
        return self.quoted_term(False)

    cdef bytes quoted(self):
        """A triple term, or the reifier of a reified triple."""
        cdef bint is_term = self.p[2] == c'('
        self.p += 2 + is_term
        self.descend()
        subject, predicate = self.quoted_term(False), self.verb()
        self.ahead()
        cdef Py_ssize_t line = self.line()
        triple = triple_term(subject, predicate, self.quoted_term(True))
        if is_term:
            self.close(b")>>", 3)
            return triple
        reifier = self.reifier()
        self.close(b">>", 2)
        self.add(reifier, REIFIES, triple, line)
        return reifier

    cdef bytes quoted_term(self, bint is_object):
        """It cannot be a list, or a blank node with properties."""
        if self.ahead() == c'(':
            raise NeedsSlowPath
        if not self.take(c'['):
            return self.object() if is_object else self.node()
        self.descend()
        self.close(b"]", 1)
        return self.new_blank_node()

    cdef int close(self, const char* closer, int length) except -1:
        if not self.take_marks(closer, length):
            raise NeedsSlowPath
        self.depth -= 1
        return 0

    cdef bytes object(self):
        cdef const char* start = self.p
        if start[0] in b"\"'":
            return self.literal()
        if is_digit(start[0]) or start[0] in b"+-.":
            return self.number()
        if self.take_word(b"true", 4) or self.take_word(b"false", 5):
            return enclosed(b'"', start, self.p - start, BOOLEAN)
        return self.node()

    cdef bytes node(self):
        cdef const char* start = self.p
        if start[0] == c'_' and start[1] == c':' and start[2] != c'-' and is_name(start + 2):
            self.p = skip_dotted(start + 2)
            return start[:self.p - start]
        if start[0] == c'<' and start[1] == c'<':
            return self.quoted()
        if start[0] not in b"[(":
            return self.iri()
        self.p += 1
        self.descend()
        term = self.described_node() if start[0] == c'[' else self.items()
        self.depth -= 1
        return term

    cdef bytes described_node(self):
        node = self.new_blank_node()
        if self.ahead() != c']':
            self.predicates(node)
        if not self.take(c']'):
            raise NeedsSlowPath
        return node

    cdef bytes items(self):
        cdef list items = []
        while not self.take(c')'):
            items.append(self.object())
        return self.collection(items, self.line())

    cdef bytes iri(self):
        if self.p[0] != c'<':
            return self.prefixed_name()
        cdef const char* start = self.p + 1
        self.p = start + strcspn(start, b"<>\r\n")
        if self.p[0] != c'>':
            raise NeedsSlowPath
        self.p += 1
        if has_scheme(start):
            return (start - 1)[:self.p + 1 - start]
        cdef bytes reference = start[:self.p - 1 - start]
        if b"\\" in reference:
            raise NeedsSlowPath
        reference = self.base.absolute(reference)
        return enclosed(b"<", reference, len(reference), b">")

    cdef bytes prefixed_name(self):
        cdef const char* start = self.p
        self.p = skip_prefix(start)
        if self.p[0] != c':' or starts_with(start, b"\xef\xbb\xbf", 3):
            raise NeedsSlowPath
        cdef bytes opening = self.opening(start, self.p - start)
        start = self.p + 1
        cdef bint has_escape = False
        self.p = skip_local(start, &has_escape)
        if has_escape:
            return b"%s%s>" % (opening, start[:self.p - start].replace(b"\\", b""))
        return enclosed(opening, start, self.p - start, b">")

    cdef inline bytes opening(self, const char* prefix, Py_ssize_t length):
        cdef size_t place = <size_t>(prefix[0] + 3 * prefix[max(length - 1, 0)] + length) % RECENT_PREFIXES
        cdef tuple recent = self.recent_prefixes[place]
        if recent is None or not starts_with(prefix, <bytes>recent[0], length + 1):
            namespace = self.prefixes.get(prefix[:length])
            if namespace is None:
                raise NeedsSlowPath
            recent = self.recent_prefixes[place] = prefix[:length + 1], b"<" + namespace
        return <bytes>recent[1]

    cdef bytes literal(self):
        """Escape sequences are copied unchanged; the scanner validates them."""
        cdef char quote = self.p[0]
        cdef int quotes = 3 if self.p[1] == quote and self.p[2] == quote else 1
        cdef const char* start = self.p + quotes
        cdef const char* mark
        cdef list pieces = None
        self.p = start
        while True:
            mark = self.p = self.p + strcspn(self.p, b"\"'\\\r\n")
            if mark[0] == quote and (quotes == 1 or mark[1] == quote and mark[2] == quote):
                break
            if not mark[0] or quotes == 1 and mark[0] in b"\r\n" or mark[0] == c'\\' and mark[1] in b"\0\r\n":
                raise NeedsSlowPath
            self.p += 2 if mark[0] == c'\\' else 1
            if mark[0] in b'"\r\n':
                pieces = pieces or [b'"']
                pieces += start[:mark - start], b'\\"' if mark[0] == c'"' else b"\\r" if mark[0] == c'\r' else b"\\n"
                start = self.p
        self.p += quotes
        return enclosed(b"".join(pieces) if pieces else b'"', start, mark - start, self.closing())

    cdef bytes closing(self):
        """Return the closing quote with any language tag or datatype."""
        cdef const char* start = self.p
        if start[0] == c'@':
            self.p = skip_name(start + 1)
            return enclosed(b'"', start, self.p - start, b"")
        if not starts_with(start, b"^^", 2):
            return b'"'
        self.p += 2
        cdef bytes datatype = self.iri()
        return enclosed(b'"^^', datatype, len(datatype), b"")

    cdef bytes number(self):
        cdef const char* start = self.p
        cdef const char* digits = start + (start[0] in b"+-")
        cdef const char* point = skip_digits(digits)
        cdef const char* fraction_end = skip_digits(point + 1) if point[0] == c'.' else point
        cdef const char* exponent = fraction_end
        if fraction_end > point + 1:
            self.p, closing = fraction_end, DECIMAL
        elif point > digits:
            self.p, closing = point, INTEGER
        else:
            raise NeedsSlowPath
        if exponent[0] in b"eE":
            exponent += 1 + (exponent[1] in b"+-")
            if is_digit(exponent[0]):
                self.p, closing = skip_digits(exponent), DOUBLE
        return enclosed(b'"', start, self.p - start, closing)

    cdef inline char ahead(self) noexcept:
        """Skip whitespace and comments, and return the next byte."""
        while self.p[0] in b" \t\r\n#":
            self.p += strcspn(self.p, b"\r\n") if self.p[0] == c'#' else 1
        return self.p[0]

    cdef inline bint at_closer(self) noexcept:
        return self.ahead() in b".]}|"

    cdef inline bint take(self, char mark) noexcept:
        cdef bint found = self.ahead() == mark
        self.p += found
        return found

    cdef inline bint take_marks(self, const char* marks, int length) noexcept:
        self.ahead()
        cdef bint found = starts_with(self.p, marks, length)
        self.p += length * found
        return found

    cdef inline bint take_word(self, const char* word, int length) noexcept:
        cdef bint found = starts_with(self.p, word, length) and not is_name(self.p + length)
        if found and skip_prefix(self.p)[0] != c':':
            self.p += length
            return True
        return False


cdef bytes triple_term(bytes subject, bytes predicate, bytes object):
    return b" ".join((b"<<(", subject, predicate, object, b")>>"))


cdef inline bint is_name(const char* p) noexcept:
    return is_letter(p[0]) or is_digit(p[0]) or p[0] in b"_-" or is_non_ascii(p[0]) and not is_unicode_space(p)


cdef inline bint is_unicode_space(const char* text) noexcept:
    """As `terms.UNICODE_SPACE`."""
    cdef const unsigned char* p = <const unsigned char*>text
    if p[0] == 0xE2 and p[1] == 0x80:
        return 0x80 <= p[2] <= 0x8B or p[2] in (0xA8, 0xA9, 0xAF)
    return starts_with(text, b"\xc2\xa0", 2) or starts_with(text, b"\xe2\x81\x9f", 3) or starts_with(text, b"\xe3\x80\x80", 3)


cdef inline const char* skip_digits(const char* p) noexcept:
    while is_digit(p[0]):
        p += 1
    return p


cdef inline const char* skip_name(const char* p) noexcept:
    while is_name(p):
        p += 1
    return p


cdef inline const char* skip_prefix(const char* p) noexcept:
    return skip_dotted(p) if is_letter(p[0]) or is_non_ascii(p[0]) and is_name(p) else p


cdef inline const char* skip_dotted(const char* p) noexcept:
    """Skip a name that may contain full stops but not end with one."""
    while is_name(p) or p[0] == c'.':
        p += 1
    while (p - 1)[0] == c'.':
        p -= 1
    return p


cdef inline const char* skip_local(const char* p, bint* has_escape) noexcept:
    cdef const char* end = p
    if p[0] in b"-.":
        return p
    while True:
        if is_name(p) or p[0] == c':':
            end = p = skip_name(p + 1)
        elif p[0] == c'%' and is_hex(p[1]) and is_hex(p[2]):
            end = p = p + 3
        elif p[0] == c'\\' and p[1] in b"_~.!$&'()*+,;=/?#@%-":
            end = p = p + 2
            has_escape[0] = True
        elif p[0] == c'.':
            p += 1
        else:
            return end


cdef inline bint is_hex(char c) noexcept:
    return is_digit(c) or c'a' <= (c | 0x20) <= c'f'
