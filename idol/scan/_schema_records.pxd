# What a SchemaCounter holds. idol.scan._schema has the same layouts for numpy.

from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef enum:
    # An ObjectKind takes this many bits of `property_and_kind`.
    KIND_SHIFT = 3


# A predicate of one class set.
cdef struct Property:
    uint32_t predicate
    uint32_t class_set
    int64_t subjects
    int64_t triples
    # Without the latest subject, and 0 if there is no other.
    int64_t least
    int64_t most
    # The latest subject, and its values.
    uint64_t subject
    int64_t values


# A Counter, with the halves of its key apart.
cdef struct Pattern:
    # A class set for an IRI or a blank node, and otherwise a detail number.
    uint32_t object
    uint32_t property_and_kind
    int64_t triples
