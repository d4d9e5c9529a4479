from libc.stdint cimport uint8_t, uint32_t, uint64_t

from idol.scan._cache cimport Cache, Entry
from idol.scan._native cimport Cursor


cdef struct Text:
    Cursor start
    Py_ssize_t length


# See idol.scan.vocabulary.
cdef struct Shape:
    uint32_t number
    uint32_t object_group


# Of the subjects with one origin: the one with the least hash, and how much of it they all share.
cdef struct Sample:
    uint8_t* example
    Py_ssize_t length
    Py_ssize_t shared
    uint64_t hash
    uint32_t group


cdef class Lexicon:
    cdef object vocabulary
    cdef dict listed_shapes
    cdef Cache origins, predicates, details, shapes
    cdef Sample* samples
    cdef size_t sample_room

    cdef Py_ssize_t subject_group(self, Text iri, Py_ssize_t origin_length, uint64_t hash) except -1 nogil
    cdef int find_shape(self, Text predicate, int kind, Text detail, bint ground, Shape* shape) except -1 nogil
    cdef Py_ssize_t listed_shape(self, uint64_t wide) except -1 nogil
    cdef Entry* new_predicate(self, uint64_t key, Text predicate) except NULL
    cdef Entry* new_detail(self, uint64_t key, int kind, Text detail) except NULL
    cdef Entry* new_listed_shape(self, uint64_t key, uint64_t wide) except NULL
    cdef Entry* new_origin(self, uint64_t key, Text iri, Py_ssize_t origin_length) except NULL
