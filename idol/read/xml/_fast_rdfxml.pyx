"""The fast path for the children of rdf:RDF or of a node. XML literals, reification and errors go to the slow parser."""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memset, strchr, strcspn, strlen, strstr

from idol.read._fast_path cimport BaseIri, FastParser, enclosed, has_scheme, is_digit, is_letter, is_non_ascii, starts_with
from idol.scan._hash_table cimport HashTable, Slot, find, insert, resize
from idol.scan._native cimport xxh3

from itertools import count

from idol.read import terms
from idol.read._fast_path import NeedsSlowPath
from idol.read.xml.rdfxml_grammar import RESERVED_NAMES, is_xml_name
from idol.read.xml.reader import XML

cdef bytes RDF = terms.RDF, TYPE = terms.TYPE
cdef bytes ABOUT, ID, NODE_ID, RESOURCE, DATATYPE, PARSE_TYPE, LI, DESCRIPTION
ABOUT, ID, NODE_ID, RESOURCE, DATATYPE, PARSE_TYPE, LI, DESCRIPTION = (
    terms.iri(RDF + name) for name in b"about ID nodeID resource datatype parseType li Description".split()
)
# Interns the terms above, so that they can be compared with `is`.
cdef dict RESERVED = {terms.iri(RDF + name): terms.iri(RDF + name) for name in RESERVED_NAMES} | {
    term: term for term in (ABOUT, ID, NODE_ID, RESOURCE, DATATYPE, PARSE_TYPE, LI, DESCRIPTION)
}
cdef bytes SPACES = bytes.maketrans(b"\t\n", b"  ")
cdef object SCOPE_NUMBERS = count(1)
cdef bint IS_IN_NAME[256]
cdef int code
for code in range(256):
    IS_IN_NAME[code] = is_letter(code) or is_digit(code) or is_non_ascii(code) or code in b"_:.-"

cdef enum:
    MAX_CACHED_NAMES = 10_000


@cython.final
cdef class Scope:
    cdef dict namespaces
    cdef Py_ssize_t number

    def __cinit__(self, dict namespaces):
        self.namespaces, self.number = namespaces, next(SCOPE_NUMBERS)


@cython.final
@cython.no_gc
cdef class Name:
    """Of elements and attributes. The parser makes one for each spelling."""

    cdef bytes text
    # The last start tag that had it as an attribute.
    cdef Py_ssize_t tag_number
    # What it stands for in the scope where it was last resolved.
    cdef Py_ssize_t scope_number
    cdef bytes term
    cdef bint is_reserved

    cdef inline int resolve(self, Scope scope) except -1:
        return 0 if self.scope_number == scope.number else self.look_up(scope)

    cdef int look_up(self, Scope scope) except -1:
        prefix, colon, local = self.text.partition(b":") if b":" in self.text else (b"", b"", self.text)
        namespace = scope.namespaces.get(prefix, b"")
        term = iri(namespace + local)
        if not has_scheme(namespace) or namespace == XML or namespace != RDF and term.startswith(RDF, 1):
            raise NeedsSlowPath
        self.scope_number, self.term, self.is_reserved = scope.number, RESERVED.get(term, term), term in RESERVED
        return 0


@cython.final
@cython.no_gc
@cython.freelist(16)
cdef class Tag:
    cdef bytes name, term, language
    cdef Scope scope
    cdef BaseIri base
    cdef Py_ssize_t line
    cdef bint is_reserved, is_empty
    # The one syntax attribute, such as rdf:about, and (predicate, object) for each property attribute.
    cdef bytes syntax, value
    cdef list properties


@cython.final
cdef class FastRdfXml(FastParser):
    """`entities` is shared with the slow parser, which adds each entity when it first expands it."""

    cdef dict entities
    cdef Tag root
    # The node that the slow parser has opened, if any, and its count of rdf:li.
    cdef bytes subject
    cdef readonly Py_ssize_t members
    cdef bytes label_suffix
    cdef const char* statement_start
    cdef double entity_ratio, entity_bytes
    # Each Name, and its place among them by the hash of its text.
    cdef list names
    cdef HashTable name_places
    cdef Py_ssize_t start_tags

    def __init__(self, dict entities, entity_ratio):
        super().__init__()
        self.entities, self.entity_ratio, self.root = entities, entity_ratio, Tag()
        self.root.scope, self.root.base, self.root.language = Scope({}), BaseIri(b""), b""
        self.names = []
        resize(&self.name_places, 64)

    def __dealloc__(self):
        free(self.name_places.slots)

    def set_context(self, dict namespaces, bytes base, bytes language, bytes subject, members, bytes label_suffix):
        self.root.language, self.subject, self.members, self.label_suffix = language, subject, members, label_suffix
        if namespaces is not self.root.scope.namespaces:
            self.root.scope = Scope(namespaces)
        if base != self.root.base.iri:
            self.root.base = BaseIri(base)

    cdef int statement(self) except -1:
        self.statement_start, self.entity_bytes = self.p, 0
        if len(self.names) > MAX_CACHED_NAMES:
            self.names, self.name_places.used = [], 0
            memset(self.name_places.slots, 0, self.name_places.size * sizeof(Slot))
        self.skip_blank()
        if self.p != self.statement_start:
            return 0
        if self.subject:
            self.members = self.property_element(self.subject, self.root, self.members)
        else:
            self.node(self.start_tag(self.root))
        return 0

    cdef bytes node(self, Tag element):
        if element.term is not DESCRIPTION and element.is_reserved:
            raise NeedsSlowPath
        subject = self.described_node(element, ABOUT)
        if element.term is not DESCRIPTION:
            self.add(subject, TYPE, element.term, element.line)
        self.predicates(subject, element)
        return subject

    cdef bytes described_node(self, Tag element, bytes by_iri):
        """Return the node that the attributes identify, and emit its property attributes."""
        if element.syntax is None:
            node = self.new_blank_node()
        elif element.syntax is by_iri:
            node = iri(element.base.absolute(element.value))
        elif element.syntax is NODE_ID and is_xml_name(element.value):
            node = terms.blank(element.value + self.label_suffix)
        elif element.syntax is ID and by_iri is ABOUT and is_xml_name(element.value):
            node = iri(element.base.absolute(b"#" + element.value))
        else:
            raise NeedsSlowPath
        if element.properties:
            for predicate, value in element.properties:
                self.add(node, predicate, value, element.line)
        return node

    cdef int predicates(self, bytes subject, Tag parent) except -1:
        cdef Py_ssize_t members = 0
        while not self.take_end_tag(parent):
            members = self.property_element(subject, parent, members)
        return 0

    cdef inline Py_ssize_t property_element(self, bytes subject, Tag parent, Py_ssize_t members) except -1:
        """Return the count of rdf:li, with this one."""
        element = self.start_tag(parent)
        predicate = element.term
        if predicate is LI:
            members += 1
            predicate = b"<%s_%d>" % (RDF, members)
        elif element.is_reserved:
            raise NeedsSlowPath
        self.add(subject, predicate, self.object(element), element.line)
        return members

    cdef bytes object(self, Tag element):
        if element.syntax is PARSE_TYPE and not element.properties:
            return self.parse_type_object(element)
        if element.properties or element.syntax is not None and element.syntax is not DATATYPE:
            term = self.described_node(element, RESOURCE)
        else:
            text = b"" if element.is_empty else self.text()
            if element.is_empty or starts_with(self.p, b"</", 2):
                if element.syntax is DATATYPE:
                    term = literal(text, b"", element.base.absolute(element.value))
                else:
                    term = literal(text, element.language, b"")
            elif element.syntax is None and not text.strip():
                term = self.node(self.start_tag(element))
            else:
                raise NeedsSlowPath
        if not self.take_end_tag(element):
            raise NeedsSlowPath
        return term

    cdef bytes parse_type_object(self, Tag element):
        if element.value == b"Resource":
            node = self.new_blank_node()
            self.predicates(node, element)
            return node
        if element.value != b"Collection":
            raise NeedsSlowPath
        cdef list items = []
        while not self.take_end_tag(element):
            items.append(self.node(self.start_tag(element)))
        return self.collection(items, element.line)

    cdef Tag start_tag(self, Tag parent):
        if self.p[0] != c'<':
            raise NeedsSlowPath
        self.descend()
        cdef Tag element = Tag.__new__(Tag)
        element.scope, element.base, element.language = parent.scope, parent.base, parent.language
        element.line = self.line()
        self.p += 1
        self.start_tags += 1
        cdef Name name = self.name(), attribute
        cdef list attributes = []
        while self.ahead() not in b"/>":
            attribute = self.name()
            if attribute.tag_number == self.start_tags:
                raise NeedsSlowPath
            attribute.tag_number = self.start_tags
            attributes.append((attribute, self.attribute_value()))
        element.is_empty = self.p[0] == c'/'
        self.p += element.is_empty
        self.expect(c'>')
        if attributes:
            take_attributes(element, attributes)
        name.resolve(element.scope)
        element.name, element.term, element.is_reserved = name.text, name.term, name.is_reserved
        return element

    cdef int take_end_tag(self, Tag element) except -1:
        """Consume the element's end tag if it is next, and return whether the element has ended."""
        if not element.is_empty:
            self.skip_blank()
            if not starts_with(self.p, b"</", 2):
                return False
            self.p += 2
            if not starts_with(self.p, element.name, len(element.name)):
                raise NeedsSlowPath
            self.p += len(element.name)
            self.ahead()
            self.expect(c'>')
        self.depth -= 1
        return True

    cdef Name name(self):
        cdef const char* start = self.p
        cdef const char* p = start
        while IS_IN_NAME[<unsigned char>p[0]]:
            p += 1
        if p == start or is_digit(start[0]) or start[0] in b".-":
            raise NeedsSlowPath
        self.p = p
        cdef uint64_t key = xxh3(start, p - start) or 1
        cdef Slot* place = find(&self.name_places, key)
        if place.key:
            return <Name>self.names[place.number]
        cdef Name name = Name()
        name.text = start[:p - start]
        self.names.append(name)
        insert(&self.name_places, key, len(self.names) - 1, 0)
        return name

    cdef bytes attribute_value(self):
        self.ahead()
        self.expect(c'=')
        cdef char quote = self.ahead()
        if quote not in b"\"'":
            raise NeedsSlowPath
        cdef const char* start = self.p + 1
        self.p = start + strcspn(start, b'"<' if quote == c'"' else b"'<")
        cdef bytes value = start[:self.p - start]
        self.expect(quote)
        return self.expanded(value.translate(SPACES)) if contains_any(value, b"&\t\n") else value

    cdef bytes text(self):
        """Return the character data up to the next tag."""
        cdef const char* start
        cdef list pieces = []
        while True:
            start = self.p
            self.p += strcspn(start, b"<")
            piece = self.expanded(start[:self.p - start])
            if starts_with(self.p, b"<![CDATA[", 9):
                start = self.p + 9
                self.skip_past(start, b"]]>")
                pieces += piece, start[:self.p - 3 - start]
            elif self.skip_comment_or_pi():
                pieces.append(piece)
            else:
                return b"".join(pieces) + piece if pieces else piece

    cdef bytes expanded(self, bytes text):
        if not strchr(text, c'&'):
            return text
        cdef list pieces = text.split(b"&")
        cdef Py_ssize_t i
        for i in range(1, len(pieces)):
            name, semicolon, rest = pieces[i].partition(b";")
            value = self.entities.get(name) or character(name)
            self.entity_bytes += len(value)
            if not semicolon or self.entity_bytes > self.entity_ratio * (self.p - self.statement_start):
                raise NeedsSlowPath
            pieces[i] = value + rest
        return b"".join(pieces)

    cdef int skip_blank(self) except -1:
        while self.ahead() == c'<' and self.skip_comment_or_pi():
            pass
        return 0

    cdef int skip_comment_or_pi(self) except -1:
        if starts_with(self.p, b"<!--", 4):
            return self.skip_past(self.p + 4, b"-->")
        return starts_with(self.p, b"<?", 2) and self.skip_past(self.p + 2, b"?>")

    cdef int skip_past(self, const char* start, bytes closer) except -1:
        cdef const char* found = strstr(start, closer)
        self.p = found + len(closer) if found else start + strlen(start)
        if not found:
            raise NeedsSlowPath
        return True

    cdef inline char ahead(self) noexcept:
        while self.p[0] in b" \t\n":
            self.p += 1
        return self.p[0]

    cdef inline int expect(self, char mark) except -1:
        if self.p[0] != mark:
            raise NeedsSlowPath
        self.p += 1
        return 0


cdef int take_attributes(Tag element, list attributes) except -1:
    cdef Name attribute
    cdef bytes name, value
    for attribute, value in attributes:
        name = attribute.text
        if not is_xml_reserved(name):
            continue
        if name == b"xml:lang":
            element.language = value
        elif name == b"xml:base":
            element.base = BaseIri(element.base.absolute(value))
        elif name == b"xmlns" or name.startswith(b"xmlns:"):
            if value != value.strip():
                raise NeedsSlowPath
            element.scope = Scope(element.scope.namespaces | {name[6:]: value})
        elif not name.startswith(b"xml:"):
            raise NeedsSlowPath
    for attribute, value in attributes:
        if is_xml_reserved(attribute.text):
            continue
        if not strchr(attribute.text, c':'):
            raise NeedsSlowPath
        attribute.resolve(element.scope)
        term = attribute.term
        if not attribute.is_reserved:
            value = iri(element.base.absolute(value)) if term == TYPE else literal(value, element.language, b"")
            element.properties = element.properties or []
            element.properties.append((term, value))
        elif element.syntax is None:
            element.syntax, element.value = term, value
        else:
            raise NeedsSlowPath
    return 0


cdef inline bint is_xml_reserved(const char* name) noexcept:
    return name[0] | 0x20 == c'x' and name[1] | 0x20 == c'm' and name[2] | 0x20 == c'l'


cdef bytes character(bytes name):
    """Decode a character reference such as #233 or #xE9."""
    cdef bint is_hex = name.startswith(b"#x")
    digits = name[1 + is_hex:]
    if not name.startswith(b"#") or len(digits) > 8 or not digits.isalnum() or b"x" in digits.lower():
        raise NeedsSlowPath
    try:
        return chr(int(digits, 16 if is_hex else 10)).encode()
    except (ValueError, OverflowError):
        raise NeedsSlowPath from None


cdef inline bint contains_any(bytes text, const char* any_of) noexcept:
    """Whether the text contains one of these bytes, or a NUL."""
    return <Py_ssize_t>strcspn(text, any_of) < len(text)


cdef bytes iri(bytes value):
    return terms.iri(value) if contains_any(value, b"<>\\\n\r\xed") else enclosed(b"<", value, len(value), b">")


cdef bytes literal(bytes value, bytes language, bytes datatype):
    if contains_any(value, b'"\\\n\r\xed') or not is_plain_tag(language):
        return terms.literal(value, language, datatype)
    closing = b'"@' + language if language else b'"^^' + iri(datatype) if datatype else b'"'
    return enclosed(b'"', value, len(value), closing)


cdef inline bint is_plain_tag(bytes language) noexcept:
    cdef char c
    for c in language:
        if not (is_letter(c) or is_digit(c) or c == c'-'):
            return False
    return True
