"""Ancestors and dominators of a network's nodes."""

from libc.string cimport memset

from phylonet_py._core.network.net cimport NONE, children_first


cdef class Ancestry:
    def __cinit__(self):
        self.arena = Arena()

    cdef int load(self, const Net* net, int species) except -1 nogil:
        cdef Place* place
        cdef int rank, side, parent, other
        if net.size > self.size or self.places == NULL:
            self.arena.reserve(&self.places, net.size * sizeof(Place))
            self.arena.reserve(&self.rank, net.size * sizeof(int))
            self.arena.reserve(&self.order, 2 * net.size * sizeof(int))
            self.arena.reserve(&self.above, <size_t> net.size * (net.size // 64 + 1) * 8)
        self.size = net.size
        self.words = net.size // 64 + 1
        memset(self.above, 0, <size_t> net.size * self.words * 8)
        children_first(net, self.order)

        for rank in range(net.size - 1, -1, -1):
            place = &self.places[rank]
            place.node = self.order[rank]
            self.rank[place.node] = rank
            for side in range(2):
                parent = net.nodes[place.node].parent[side]
                place.parent[side] = NONE if parent == NONE else self.rank[parent]
            place.first_dominated = NONE
            place.dominator, other = place.parent[0], place.parent[1]
            while other != NONE and other != place.dominator:
                if other < place.dominator:
                    other = self.places[other].dominator
                else:
                    place.dominator = self.places[place.dominator].dominator
            inherit(self, rank)

        for rank in range(net.size):
            place = &self.places[rank]
            if place.dominator != NONE and (place.node < species or place.first_dominated != NONE):
                place.next_dominated = self.places[place.dominator].first_dominated
                self.places[place.dominator].first_dominated = rank
        return 0


cdef inline void inherit(Ancestry ancestry, int rank) noexcept nogil:
    """Fills in what a node takes from its parents and its dominator."""
    cdef Place* place = &ancestry.places[rank]
    cdef Py_ssize_t side, word, words = ancestry.words
    cdef uint64_t* row = ancestry.above + rank * words
    cdef const uint64_t* parents
    place.rest = place.parent[0] if place.parent[1] == NONE else rank
    place.chain = 1ULL << (rank & 63)
    for side in range(2):
        if place.parent[side] != NONE:
            parents = ancestry.above + place.parent[side] * words
            for word in range(place.parent[side] >> 6, words):
                row[word] |= parents[word]
    row[rank >> 6] |= place.chain
    if place.dominator >> 6 == rank >> 6:
        place.chain |= ancestry.places[place.dominator].chain
