"""Turns lines of N-Triples or N-Quads into rows of hashes, without the GIL.

idol.scan.rows describes the rows. Python is called only for a term that is new, a bad line, or a full buffer.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, strlen

from idol.scan._buffer cimport Buffer, append, take
from idol.scan._canonical cimport INVALID, STATEMENT, Canonicaliser
from idol.scan._fast cimport match_line
from idol.scan._grammar cimport Triple, starts_with
from idol.scan._lines cimport after_line_end
from idol.scan._native cimport Cursor, Row, skip_to_line_end, xxh3, xxh3_seeded
from idol.scan._rows cimport EXACT, LOOSE, add_blank_rows
from idol.scan._spelling cimport Speller, is_https, may_be_respelled
from idol.scan._tokens cimport contains_blank, end_of_token, origin_length
from idol.scan._vocabulary_cache cimport VocabularyCache, Signature, Text

import numpy as np

from idol.scan.rows import FORM_BITS, ROW, Form, KeyTag, ObjectKind, Role, SubjectTag, TermGroup

cdef uint32_t BLANK_GROUP = TermGroup.BLANK
cdef uint32_t AS_SUBJECT = Role.SUBJECT, AS_OBJECT = Role.OBJECT, AS_INNER = Role.INNER
cdef uint32_t FORM_SHIFT = FORM_BITS, GROUND = Form.GROUND, RESPELLED = Form.RESPELLED, LOOSE_KEY = KeyTag.LOOSE
cdef uint32_t OUTLINK = SubjectTag.OUTLINK, NOT_CLASS = SubjectTag.NOT_CLASS
cdef int IRI = ObjectKind.IRI, CLASS = ObjectKind.CLASS, BLANK = ObjectKind.BLANK, LITERAL = ObjectKind.LITERAL, NESTED = ObjectKind.NESTED

cdef enum:
    # Parsers invent labels of any length, so each counts as this many bytes.
    BLANK_BYTES = 10
    RECENT_TERMS = 2048


@cython.final
cdef class RowBuffer:
    """Gives its array of rows to `sink` when that is full."""

    cdef object array, sink
    cdef Row* rows
    cdef Row* free
    cdef Row* end
    cdef Py_ssize_t capacity

    def __init__(self, sink, Py_ssize_t capacity):
        self.sink, self.capacity = sink, capacity

    cpdef flush(self):
        if self.array is not None:
            self.sink(self.array[:self.free - self.rows])
        self.array, self.rows, self.free, self.end = None, NULL, NULL, NULL

    cdef int renew(self) except -1 with gil:
        self.flush()
        self.array = np.empty(self.capacity, ROW)
        cdef Row[::1] view = self.array
        self.rows, self.free, self.end = &view[0], &view[0], &view[0] + self.capacity
        return 0

    cdef inline int add(self, uint64_t hash, uint64_t value, uint32_t group, uint32_t tag, bint is_wanted) except -1 nogil:
        """The next row overwrites one that is not wanted. That is cheaper than a branch."""
        if self.free == self.end:
            self.renew()
        self.free[0] = Row(hash, value, group, tag)
        self.free += is_wanted
        return 0


@cython.final
cdef class Scanner:
    """The scanning state of one thread. Without a `speller` it is lean: no loose spellings, identity links or schema."""

    cdef readonly Py_ssize_t triples, nt_bytes
    cdef readonly bint quads
    cdef readonly VocabularyCache cache

    cdef RowBuffer triple_rows, term_rows, subject_rows
    cdef Canonicaliser canonicaliser
    cdef Speller speller
    # See `take_extracts`.
    cdef Buffer blank_rows, identity_links, ontology_lines
    # Seeds the hashes of blank nodes, which are local to their document.
    cdef uint64_t scope

    # The last subject, since most files group their triples by subject.
    cdef Cursor subject
    cdef Py_ssize_t subject_length
    cdef uint64_t subject_hash
    cdef uint32_t subject_group
    # Spares the sort most repeats of classes, common literals and blank nodes.
    cdef uint64_t recent_terms[RECENT_TERMS]

    def __init__(self, vocabulary, triple_sink, term_sink, subject_sink, Py_ssize_t buffer_rows, Speller speller):
        self.cache = VocabularyCache(vocabulary)
        self.triple_rows = RowBuffer(triple_sink, buffer_rows)
        self.term_rows = RowBuffer(term_sink, buffer_rows)
        self.subject_rows = RowBuffer(subject_sink, buffer_rows)
        self.canonicaliser, self.speller = Canonicaliser(), speller

    def __dealloc__(self):
        free(self.blank_rows.data)
        free(self.identity_links.data)
        free(self.ontology_lines.data)

    def scan(self, const uint8_t[::1] data, uint64_t document, bint lenient):
        """Returns the number of lines, and (index, text, reason) for each invalid one."""
        cdef list rejected = []
        if data.shape[0] == 0:
            return 0, rejected
        cdef Cursor p = &data[0], end = p + data.shape[0], stop
        cdef Py_ssize_t lines = 0
        cdef Triple triple
        cdef bint same_subject
        cdef int status
        self.scope, self.subject_length = document + 1, 0
        with nogil:
            while p < end:
                same_subject = self.has_last_subject(p, end)
                stop = match_line(p, end, self.subject_length if same_subject else 0, &triple)
                if stop != NULL:
                    if not same_subject:
                        self.add_subject(&triple)
                        self.subject = p
                    self.add_triple(&triple)
                else:
                    stop = skip_to_line_end(p, end)
                    status = self.canonicaliser.rewrite(p, stop, lenient, &triple)
                    if status == STATEMENT:
                        self.add_rewritten(&triple)
                    elif status == INVALID:
                        with gil:
                            rejected.append((lines, p[:stop - p], self.canonicaliser.reason.decode()))
                    stop = after_line_end(stop, end)
                p = stop
                lines += 1
        return lines, rejected

    def take_extracts(self):
        """What was found since the last call: blank rows, identity links, and triples that describe an ontology."""
        return take(&self.blank_rows), take(&self.identity_links), take(&self.ontology_lines)

    def flush(self):
        self.triple_rows.flush()
        self.term_rows.flush()
        self.subject_rows.flush()

    cdef inline bint has_last_subject(self, Cursor line, Cursor end) noexcept nogil:
        return self.subject_length and starts_with(line, end, <const char*>self.subject, self.subject_length + 1)

    cdef int add_rewritten(self, Triple* triple) except -1 nogil:
        if not self.has_last_subject(triple.subject, triple.end):
            self.add_subject(triple)
            # Do not cache this subject: it is in a buffer that the next rewrite overwrites.
            self.subject_length = 0
        return self.add_triple(triple)

    cdef int add_subject(self, Triple* triple) except -1 nogil:
        self.subject_length = triple.predicate - 1 - triple.subject
        if triple.subject[0] == c'_':
            self.subject_hash = xxh3_seeded(triple.subject, self.subject_length, self.scope)
            self.subject_group = BLANK_GROUP
            return 0
        self.subject_hash = xxh3(triple.subject, self.subject_length)
        cdef Text iri = Text(triple.subject + 1, self.subject_length - 2)
        self.subject_group = self.cache.subject_group(iri, origin_length(iri.start, triple.end), self.subject_hash)
        return self.add_term(self.subject_hash, self.subject_group, AS_SUBJECT)

    cdef inline int add_triple(self, Triple* triple) except -1 nogil:
        self.triples += 1
        self.nt_bytes += triple.end - triple.subject + 3
        self.quads |= triple.has_graph
        cdef int kind = kind_of(triple)
        if self.subject_group == BLANK_GROUP or kind == BLANK or kind == NESTED and contains_blank(triple.object, triple.end):
            return self.add_triple_with_blanks(triple, kind)
        cdef Signature signature
        self.find_signature(triple, kind, &signature)
        cdef uint64_t object = xxh3(triple.object, triple.end - triple.object)
        self.add_subject_row(object, kind, &signature)
        # IRI objects may be links, and are added later, once duplicate triples have been removed.
        if kind != IRI:
            self.add_term(object, signature.object_group, AS_OBJECT)
        elif self.speller is not None and is_identity(triple) and object != self.subject_hash:
            append(&self.identity_links, triple.subject, triple.predicate - triple.subject)
            append_line(&self.identity_links, triple.object, triple.end)
        if is_ontology_class(triple) if kind == CLASS else is_version(triple):
            append_line(&self.ontology_lines, triple.subject, triple.end)
        cdef uint32_t form = GROUND
        if self.respell(triple):
            form = RESPELLED
            self.triple_rows.add(xxh3(self.speller.text.data, self.speller.text.used), 0, self.loose_group(triple), LOOSE_KEY, True)
        return self.triple_rows.add(
            xxh3(triple.subject, triple.end - triple.subject), object, self.subject_group, signature.number << FORM_SHIFT | form, True
        )

    cdef int add_triple_with_blanks(self, Triple* triple, int kind) except -1 nogil:
        cdef Signature signature
        self.find_signature(triple, kind, &signature)
        cdef Cursor term = triple.subject, stop
        cdef uint32_t role
        while term < triple.end:
            stop = end_of_token(term, triple.end)
            if term[0] == c'_':
                role = AS_SUBJECT if term == triple.subject else AS_OBJECT if term == triple.object else AS_INNER
                self.add_term(xxh3_seeded(term, stop - term, self.scope), BLANK_GROUP, role)
                self.nt_bytes += BLANK_BYTES - (stop - term)
            term = stop + 1
        cdef bint nested = kind == NESTED and contains_blank(triple.object, triple.end)
        cdef uint64_t object = xxh3_seeded(triple.object, triple.end - triple.object, self.scope if nested or kind == BLANK else 0)
        self.add_subject_row(object, kind, &signature)
        if kind != BLANK:
            self.add_term(object, signature.object_group, AS_OBJECT)
        cdef uint32_t spellings = EXACT | LOOSE
        if self.respell(triple):
            spellings, term = EXACT, self.speller.text.data
            add_blank_rows(&self.blank_rows, term, term + self.speller.text.used, self.scope, nested, self.loose_group(triple), LOOSE)
        add_blank_rows(&self.blank_rows, triple.subject, triple.end, self.scope, nested, self.subject_group, spellings)
        return self.triple_rows.add(
            xxh3_seeded(triple.subject, triple.end - triple.subject, self.scope), 0, self.subject_group, signature.number << FORM_SHIFT, True
        )

    cdef inline int add_term(self, uint64_t hash, uint32_t group, uint32_t role) except -1 nogil:
        cdef uint64_t* recent = &self.recent_terms[(hash + role) % RECENT_TERMS]
        cdef bint is_new = recent[0] != hash
        recent[0] = hash
        return self.term_rows.add(hash, 0, group, role, is_new)

    cdef inline int add_subject_row(self, uint64_t object, int kind, Signature* signature) except -1 nogil:
        if self.speller is None:
            return 0
        cdef bint is_outlink = (kind == IRI) & (self.subject_group != BLANK_GROUP) & (self.subject_group != signature.object_group)
        return self.subject_rows.add(self.subject_hash, object, 0, signature.number | NOT_CLASS * (kind != CLASS) | OUTLINK * is_outlink, True)

    cdef inline int respell(self, Triple* triple) except -1 nogil:
        """Return whether the speller now holds another spelling of the triple."""
        return self.speller is not None and (self.speller.moves.used or may_be_respelled(triple)) and self.speller.respell(triple)

    cdef Py_ssize_t loose_group(self, Triple* triple) except -1 nogil:
        """That of the speller's subject. It differs after a move, or for an https IRI without a host."""
        if self.subject_group == BLANK_GROUP or not self.speller.moves.used and not is_https(triple.subject, triple.end):
            return self.subject_group
        cdef Cursor iri = self.speller.text.data + 1, end = self.speller.text.data + self.speller.text.used
        return self.cache.find_detail(IRI, Text(iri, origin_length(iri, end))).group

    cdef inline int find_signature(self, Triple* triple, int kind, Signature* signature) except -1 nogil:
        cdef Text detail = Text(triple.object + 1, 0)
        if kind == IRI:
            detail.length = origin_length(detail.start, triple.end)
            detail.length += detail.start[detail.length] == c'/'
        elif kind == CLASS:
            detail.length = triple.end - 1 - detail.start
        elif kind == LITERAL:
            detail = Text(triple.suffix, triple.end - triple.suffix)
        cdef Text predicate = Text(triple.predicate + 1, triple.object - triple.predicate - 3)
        return self.cache.find_signature(predicate, kind, detail, signature)


cdef inline int kind_of(Triple* triple) noexcept nogil:
    if triple.object[0] != c'<':
        return LITERAL if triple.object[0] == c'"' else BLANK
    if triple.object[1] == c'<':
        return NESTED
    return CLASS if has_predicate(triple, b"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>") else IRI


cdef inline bint is_term(Cursor start, Cursor stop, const char* term) noexcept nogil:
    return stop - start == <Py_ssize_t>strlen(term) and memcmp(start, term, strlen(term)) == 0


cdef inline bint has_predicate(Triple* triple, const char* predicate) noexcept nogil:
    return is_term(triple.predicate, triple.object - 1, predicate)


cdef inline bint is_identity(Triple* triple) noexcept nogil:
    return (
        has_predicate(triple, b"<http://www.w3.org/2002/07/owl#sameAs>")
        or has_predicate(triple, b"<http://www.w3.org/2004/02/skos/core#exactMatch>")
    )


cdef inline bint is_version(Triple* triple) noexcept nogil:
    return (
        has_predicate(triple, b"<http://www.w3.org/2002/07/owl#versionIRI>")
        or has_predicate(triple, b"<http://www.w3.org/2002/07/owl#versionInfo>")
    )


cdef inline bint is_ontology_class(Triple* triple) noexcept nogil:
    return (
        is_term(triple.object, triple.end, b"<http://www.w3.org/2002/07/owl#Ontology>")
        or is_term(triple.object, triple.end, b"<http://www.w3.org/2004/02/skos/core#ConceptScheme>")
    )


cdef inline int append_line(Buffer* buffer, Cursor start, Cursor stop) except -1 nogil:
    append(buffer, start, stop - start)
    return append(buffer, b"\n", 1)
