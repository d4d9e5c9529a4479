"""The graph of a distribution's blank nodes, and the hash of each of its components.

A triple with one blank node adds to that node's colour, and one with two is an edge. Leaves are folded into
their neighbours a layer at a time, which needs no list of edges and settles every tree. What is left of a
component with cycles is its *core*, which goes to the Labeller.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from idol.scan._labelling cimport Edge, Labeller, combine
from idol.scan._native cimport Row
from idol.scan._paged cimport PagedArray
from idol.scan._rows cimport IS_TRIPLE, BlankRow

from collections import Counter

import numpy as np

from idol.scan.rows import ROW

cdef enum:
    # The Labeller holds a core in memory, so a larger one is undecided. No setting may change a result.
    MOST_CORE_EDGES = 1_000_000
    # The most triples of one component that `fingerprints_of` gives the same tag.
    PIECE = 200_000


# Nodes are numbered from 1, so that 0 can mean none.
cdef struct Node:
    # The sum of its own labels and of the nodes folded into it. In a root, the component's hash.
    uint64_t colour
    # The sums of the labels of its remaining edges. In a core's root, `outgoing` is the first of its edges.
    # In a chosen root, `incoming` is one more than the fingerprints given out.
    uint64_t outgoing
    uint64_t incoming
    uint64_t triples
    # The XOR of its remaining neighbours, which in a leaf is its one neighbour. A root has its own number.
    uint32_t parent
    # The number of its remaining neighbours.
    uint32_t degree
    # By turns: the last neighbour that was counted, its layer as a leaf, and its number in the Labeller.
    uint32_t mark
    # The greatest FQDN number among its triples, or 0.
    uint32_t fqdn


cdef struct CoreEdge:
    Edge edge
    uint64_t next


# A BlankRow with its nodes numbered. It belongs to the lower of them.
cdef struct Incidence:
    uint64_t label
    uint32_t node
    uint32_t other
    uint32_t fqdn
    bint is_incoming
    bint is_triple


def incidence_rows(const uint8_t[::1] data, const uint32_t[::1] nodes, const uint32_t[::1] fqdns):
    """Pack the blank rows in `data` so that a Sorter orders them by node and drops repeats.

    `nodes` has two numbers for each row, and `fqdns` a number for each group.
    """
    cdef const BlankRow* blank_rows = <const BlankRow*>&data[0]
    result = np.empty(data.shape[0] // sizeof(BlankRow), ROW)
    cdef Row[::1] rows = result
    cdef uint64_t first, second, key, rest
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            first, second = nodes[2 * i], nodes[2 * i + 1]
            rest = max(first, second) << 32 | fqdns[blank_rows[i].group] << 2 | (second < first) << 1
            rest |= blank_rows[i].flags & IS_TRIPLE != 0
            key = blank_rows[i].label + combine(rest, 0, 0)
            rows[i] = Row(min(first, second) << 32 | key >> 32, rest, 0, <uint32_t>key)
    return result


cdef inline Incidence unpack(const Row* row) noexcept nogil:
    cdef uint64_t rest = row.value
    return Incidence(
        (row.hash << 32 | row.tag) - combine(rest, 0, 0), row.hash >> 32, rest >> 32, <uint32_t>rest >> 2, rest & 2, rest & 1
    )


@cython.final
cdef class BlankGraph:
    """Call `add` with all rows in order, then `fold`. If that leaves cores: `add_to_cores`, then `hash_cores`."""

    cdef readonly Py_ssize_t components, undecided
    cdef PagedArray nodes, core_edges
    cdef Py_ssize_t node_count, edge_count, core_edge_count, memory
    cdef object undecided_hashes

    def __init__(self, Py_ssize_t node_count, Py_ssize_t memory):
        self.node_count, self.memory = node_count, memory
        self.nodes = PagedArray(node_count + 1, sizeof(Node), memory * 7 // 8)
        self.undecided_hashes = Counter()

    def add(self, const Row[::1] rows):
        cdef Incidence each
        cdef Node* node
        cdef Py_ssize_t i
        with nogil:
            for i in range(rows.shape[0]):
                each = unpack(&rows[i])
                node = self.node(each.node)
                node.triples += each.is_triple
                node.fqdn = max(node.fqdn, each.fqdn)
                if each.other == each.node:
                    node.colour += each.label
                else:
                    self.add_edge(&each)

    def fold(self):
        """Return whether any core is left."""
        cdef PagedArray queue = PagedArray(self.node_count, sizeof(uint32_t), self.memory // 8)
        cdef Py_ssize_t number, done = 0, queued = 0, in_use = 0
        cdef Node* node
        with nogil:
            for number in range(1, self.node_count + 1):
                node = self.node(number)
                node.mark = node.degree == 1 or node.degree == 0 and node.triples > 0
                in_use += node.degree > 0 or node.triples > 0
                if node.mark:
                    (<uint32_t*>queue.at(queued))[0] = number
                    queued += 1
            while done < queued:
                number = self.fold_leaf((<uint32_t*>queue.at(done))[0])
                done += 1
                if number:
                    (<uint32_t*>queue.at(queued))[0] = number
                    queued += 1
        if done == in_use:
            return False
        self.core_edges = PagedArray(self.edge_count + 1, sizeof(CoreEdge), self.memory // 8)
        for number in range(1, self.node_count + 1):
            node = self.node(number)
            if node.degree:
                node.parent, node.outgoing = number, 0
        return True

    def add_to_cores(self, const Row[::1] rows):
        cdef Incidence each
        cdef Py_ssize_t i, one, other
        with nogil:
            for i in range(rows.shape[0]):
                each = unpack(&rows[i])
                if each.other != each.node and self.node(each.node).degree and self.node(each.other).degree:
                    self.core_edge_count += 1
                    self.core_edge(self.core_edge_count).edge = (
                        Edge(each.label, each.other, each.node) if each.is_incoming else Edge(each.label, each.node, each.other)
                    )
                    one, other = self.root(each.node), self.root(each.other)
                    if one != other:
                        self.attach(max(one, other), min(one, other))

    def hash_cores(self, uint64_t salt):
        """`salt` goes into the hashes of undecided components, so that they equal no other."""
        cdef Labeller labeller = Labeller()
        cdef Py_ssize_t number
        cdef Node* node
        cdef uint64_t hash
        with nogil:
            for number in range(1, self.core_edge_count + 1):
                node = self.node(self.root(self.core_edge(number).edge.source))
                self.core_edge(number).next, node.outgoing = node.outgoing, number
            for number in range(1, self.node_count + 1):
                node = self.node(number)
                if node.degree and node.parent == number:
                    if not self.hash_core(node.outgoing, labeller, &hash):
                        with gil:
                            self.undecided += 1
                            self.undecided_hashes[hash] += 1
                            hash = combine(hash, salt, self.undecided_hashes[hash])
                    self.settle(number, hash)

    def fingerprints(self, const uint32_t[::1] groups, uint32_t tag, Py_ssize_t batch_rows):
        """Yield rows with a fingerprint for each triple of each component. `groups` is by FQDN number."""
        cdef Row[::1] rows = np.empty(batch_rows, ROW)
        cdef Py_ssize_t number, used = 0
        cdef uint64_t k
        cdef Node node
        for number in range(1, self.node_count + 1):
            node = self.node(number)[0]
            if node.parent == number:
                for k in range(node.triples):
                    if used == batch_rows:
                        yield rows.base
                        rows, used = np.empty(batch_rows, ROW), 0
                    rows[used] = Row(combine(node.colour, k, 0), 0, groups[node.fqdn], tag)
                    used += 1
        yield rows.base[:used]

    def roots(self, Py_ssize_t first, Py_ssize_t stop):
        """A row for each component whose root is in this range: its hash, and the root as the value."""
        cdef Row[::1] rows = np.empty(stop - first, ROW)
        cdef Py_ssize_t number, used = 0
        cdef Node* node
        for number in range(first, stop):
            node = self.node(number)
            if node.parent == number:
                rows[used], node.incoming = Row(node.colour, number, 0, 0), 0
                used += 1
        return rows.base[:used]

    def choose(self, const Row[::1] roots):
        cdef Py_ssize_t i
        for i in range(roots.shape[0]):
            self.node(roots[i].value).incoming = 1

    def fingerprints_of(self, const Row[::1] incidences):
        """Give each triple of a chosen component one of that component's fingerprints. Values are kept."""
        cdef Row[::1] rows = np.empty(incidences.shape[0], ROW)
        cdef Py_ssize_t i, used = 0
        cdef uint64_t k
        cdef Node* root
        for i in range(incidences.shape[0]):
            root = self.node(self.root(incidences[i].hash >> 32))
            if root.incoming:
                k = root.incoming - 1
                root.incoming += 1
                rows[used] = Row(combine(root.colour, k, 0), incidences[i].value, 0, combine(root.colour, k // PIECE, 1))
                used += 1
        return rows.base[:used]

    cdef inline Node* node(self, Py_ssize_t number) except NULL nogil:
        """The address is valid until another node is asked for."""
        return <Node*>self.nodes.at(number)

    cdef inline CoreEdge* core_edge(self, Py_ssize_t number) except NULL nogil:
        return <CoreEdge*>self.core_edges.at(number)

    cdef int add_edge(self, Incidence* each) except -1 nogil:
        self.edge_count += 1
        cdef Node* other = self.node(each.other)
        # The edges between two nodes all belong to the lower, so they come before those of any later node.
        cdef bint is_new = other.mark != each.node
        other.mark = each.node
        add_neighbour(other, each.node if is_new else 0, each.label, not each.is_incoming)
        add_neighbour(self.node(each.node), each.other if is_new else 0, each.label, each.is_incoming)
        return 0

    cdef Py_ssize_t fold_leaf(self, Py_ssize_t number) except -1 nogil:
        """Return its neighbour if that has become a leaf, or else 0."""
        cdef Node leaf = self.node(number)[0]
        if leaf.mark == 0:
            return 0
        self.node(number).degree = self.node(number).mark = 0
        if leaf.degree == 0:
            return self.settle(number, combine(leaf.colour, 0, 1))
        self.attach(number, leaf.parent)
        cdef Node* parent = self.node(leaf.parent)
        parent.degree -= 1
        if parent.mark == leaf.mark:
            # The last two nodes of a tree are both leaves, and neither may count as the first.
            parent.mark = 0
            return self.settle(leaf.parent, combine(branch(&leaf) + branch(parent), 0, 2))
        parent.colour += branch(&leaf)
        parent.outgoing -= leaf.incoming
        parent.incoming -= leaf.outgoing
        parent.parent ^= number
        if parent.degree != 1:
            return 0
        parent.mark = leaf.mark + 1
        return leaf.parent

    cdef int attach(self, Py_ssize_t number, Py_ssize_t to) except -1 nogil:
        self.node(number).parent = to
        cdef Node child = self.node(number)[0]
        cdef Node* parent = self.node(to)
        parent.triples += child.triples
        parent.fqdn = max(parent.fqdn, child.fqdn)
        return 0

    cdef int settle(self, Py_ssize_t root, uint64_t hash) except -1 nogil:
        cdef Node* node = self.node(root)
        node.parent, node.colour = root, hash
        self.components += 1
        return 0

    cdef Py_ssize_t root(self, Py_ssize_t number) except -1 nogil:
        """Halves the path on the way, as union-find does."""
        cdef Py_ssize_t parent = self.node(number).parent, above
        while parent != number:
            above = self.node(parent).parent
            self.node(number).parent = above
            number, parent = above, self.node(above).parent
        return number

    cdef int hash_core(self, uint64_t first_edge, Labeller labeller, uint64_t* hash) except -1 nogil:
        """Return whether it is decided. If not, the hash tells only most changes."""
        cdef uint64_t number = first_edge, count = 0, source, target
        cdef Edge edge
        hash[0] = 0
        while number:
            edge, number = self.core_edge(number).edge, self.core_edge(number).next
            source = self.node(edge.source).colour
            hash[0] += combine(edge.label, source, self.node(edge.target).colour)
            count += 1
        if count > MOST_CORE_EDGES:
            return False
        labeller.clear()
        number = first_edge
        while number:
            edge, number = self.core_edge(number).edge, self.core_edge(number).next
            source = self.vertex(edge.source, labeller)
            target = self.vertex(edge.target, labeller)
            labeller.add_edge(Edge(edge.label, source, target))
        return labeller.solve(hash)

    cdef int64_t vertex(self, Py_ssize_t number, Labeller labeller) except -1 nogil:
        cdef Node* node = self.node(number)
        if not node.mark:
            node.mark = labeller.add_vertex(node.colour) + 1
        return node.mark - 1


cdef inline void add_neighbour(Node* node, uint32_t neighbour, uint64_t label, bint is_incoming) noexcept nogil:
    """`neighbour` is 0 if it has been counted before."""
    node.degree += neighbour != 0
    node.parent ^= neighbour
    if is_incoming:
        node.incoming += label
    else:
        node.outgoing += label


cdef inline uint64_t branch(Node* leaf) noexcept nogil:
    """The hash of a leaf, with all that was folded into it and the edges to its neighbour."""
    return combine(leaf.colour, leaf.outgoing, leaf.incoming)
