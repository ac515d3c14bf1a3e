"""Limits on the heights of nodes, from the first coalescence of each pair of species."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset

from phylonet_py._core.network.net cimport NONE


@cython.final
cdef class HeightLimits:
    def __cinit__(self, TimedTrees data not None):
        self.arena, self.data = Arena(), data
        self.ways = <char*> self.arena.take(<size_t> data.species_count * data.species_count)
        self.sides = <int*> self.arena.take(data.species_count * sizeof(int))

    cdef int load(self, const Net* net, const int* order) except -1 nogil:
        cdef int size = self.data.species_count
        cdef int rank, node, side, species, edge, child
        self.arena.reserve(&self.of_node, net.size * sizeof(Limits))
        self.arena.reserve(&self.reaches, net.size * size)
        memset(self.reaches, 0, net.size * size)
        memset(self.ways, 0, size * size)
        for rank in range(net.size):
            node = order[rank]
            self.of_node[node] = Limits(INFINITY, INFINITY, self.data.tallest)
            if node < size:
                self.reaches[node * size + node] = True
            for side in range(2):
                edge = net.nodes[node].below[side]
                child = edge >> 1
                for species in range(0 if edge == NONE else size):
                    self.reaches[node * size + species] |= self.reaches[child * size + species]
        for rank in range(2 * net.size):
            node = rank % net.size
            if net.nodes[node].below[1] != NONE:
                visit_pairs(self, net, node, rank < net.size)
        return 0


cdef void visit_pairs(HeightLimits limits, const Net* net, int node, bint counting) noexcept nogil:
    """First counts the node as a way for its pairs to meet; with all counts known, limits it."""
    cdef int size = limits.data.species_count
    cdef const char* left = limits.reaches + (net.nodes[node].below[0] >> 1) * size
    cdef const char* right = limits.reaches + (net.nodes[node].below[1] >> 1) * size
    cdef Limits* limit = &limits.of_node[node]
    cdef int one, other, place, pair, count = 0
    for other in range(size):
        limits.sides[count] = other
        count += right[other]
    for one in range(size):
        for place in range(count if left[one] else 0):
            other = limits.sides[place]
            pair = min(one, other) * size + max(one, other)
            limit.safe = min(limit.safe, limits.data.earliest[pair])
            if right[one] or left[other]:
                continue
            limit.hopeful = min(limit.hopeful, limits.data.earliest[pair])
            if counting:
                limits.ways[pair] = 2 if limits.ways[pair] else 1
            elif limits.ways[pair] == 1:
                limit.ceiling = min(limit.ceiling, limits.data.required[pair])
