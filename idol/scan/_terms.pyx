"""One pass over a sorted range of the table of terms, which counts them and picks out subjects and links."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from idol.scan._native cimport Row

import numpy as np

from idol.scan.rows import ROLE_BITS, Role, TermGroup

cdef uint32_t ROLE_SHIFT = ROLE_BITS, SUBJECT = Role.SUBJECT, OBJECT = Role.OBJECT, LINK = Role.LINK
cdef uint32_t BLANK = TermGroup.BLANK, LITERAL = TermGroup.LITERAL


@cython.final
cdef class SplitTerms:
    # By the names of the fields of Counts.
    cdef readonly dict counts
    # The IRIs that are subjects.
    cdef readonly object subjects, subject_groups
    # The objects that may be links.
    cdef readonly object links, link_groups, bundles, predicates

    def __init__(self, const Row[::1] rows):
        cdef Py_ssize_t size = rows.shape[0]
        cdef uint64_t[::1] subjects = np.empty(size, np.uint64), links = np.empty(size, np.uint64), bundles = np.empty(size, np.uint64)
        cdef uint32_t[::1] subject_groups = np.empty(size, np.uint32), link_groups = np.empty(size, np.uint32)
        cdef uint32_t[::1] predicates = np.empty(size, np.uint32)
        cdef Py_ssize_t i, described = 0, entities = 0, objects = 0, literals = 0, blank_nodes = 0, link = 0
        cdef bint is_first, is_subject = False, is_object = False, was_object
        cdef uint32_t role
        cdef Row row
        with nogil:
            for i in range(size):
                row, role = rows[i], rows[i].tag & (1 << ROLE_SHIFT) - 1
                is_first = i == 0 or row.hash != rows[i - 1].hash
                # A term's row as a subject has the least tag, so it comes first.
                is_subject = (role == SUBJECT) | is_subject & (not is_first)
                was_object = is_object & (not is_first)
                is_object = was_object | (role == OBJECT) | (role == LINK)
                described += role == SUBJECT
                objects += is_object & (not was_object)
                literals += is_first & (row.group == LITERAL)
                blank_nodes += is_first & (row.group == BLANK)
                # The next row overwrites what does not apply. That is cheaper than a branch.
                subjects[entities], subject_groups[entities] = row.hash, row.group
                entities += (role == SUBJECT) & (row.group != BLANK)
                links[link], link_groups[link], bundles[link], predicates[link] = row.hash, row.group, row.value, row.tag >> ROLE_SHIFT
                # An object that is also a subject in this distribution is not a link.
                link += (role == LINK) & (not is_subject)
        self.counts = {"subjects": described, "entities": entities, "objects": objects, "literals": literals, "blank_nodes": blank_nodes}
        self.subjects, self.subject_groups = subjects.base[:entities], subject_groups.base[:entities]
        self.links, self.link_groups = links.base[:link], link_groups.base[:link]
        self.bundles, self.predicates = bundles.base[:link], predicates.base[:link]
