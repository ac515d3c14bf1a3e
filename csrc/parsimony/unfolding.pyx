"""The multi-labelled tree of a network."""

cimport cython
from libc.string cimport memcpy, memset

from phylonet_py._core.network.net cimport NONE, is_hybrid

from phylonet_py.errors import LimitError

cdef enum:
    MOST_NODES = 20_000


cdef int refuse_size() except -1 with gil:
    raise LimitError(
        f"The network unfolds into a multi-labelled tree of more than {<int> MOST_NODES:,} nodes, "
        "which is the limit."
    )


@cython.final
cdef class Unfolding:
    def __cinit__(self):
        self.arena = Arena()

    cdef int load(self, const Net* net, int species_count, const bint* free) except -1 nogil:
        cdef int node, species, word
        cdef uint64_t* above
        self.size = self.leaves = 0
        add_copy(self, net.root, NONE)
        node = 0
        while node < self.size:
            add_children(self, net, free, self.copies[node].original, node)
            node += 1

        self.words = (self.size + 63) // 64
        self.arena.reserve(&self.first_copy, species_count * sizeof(int))
        self.arena.reserve(&self.above, self.size * self.words * sizeof(uint64_t))
        self.arena.reserve(&self.reach, species_count * self.words * sizeof(uint64_t))
        memset(self.above, 0, self.words * sizeof(uint64_t))
        memset(self.reach, 0, species_count * self.words * sizeof(uint64_t))
        for species in range(species_count):
            self.first_copy[species] = NONE
        for node in range(self.size):
            above = self.above + node * self.words
            if node:
                memcpy(above, self.above + self.copies[node].parent * self.words, self.words * 8)
            above[node >> 6] |= <uint64_t> 1 << (node & 63)
            species = self.copies[node].original
            if species < species_count:
                self.copies[node].next, self.first_copy[species] = self.first_copy[species], node
                self.leaves += 1
                for word in range(self.words):
                    self.reach[species * self.words + word] |= above[word]
        return 0


cdef int add_copy(Unfolding tree, int original, int parent) except -1 nogil:
    if tree.size == MOST_NODES:
        refuse_size()
    tree.arena.reserve(&tree.copies, (tree.size + 1) * sizeof(Copy))
    tree.copies[tree.size] = Copy(original, parent, NONE)
    tree.size += 1
    return 0


cdef int add_children(
    Unfolding tree, const Net* net, const bint* free, int original, int parent
) except -1 nogil:
    cdef int side, edge
    cdef bint contracted
    for side in range(2):
        edge = net.nodes[original].below[side]
        if edge == NONE:
            continue
        contracted = free[edge] if free else is_hybrid(net, edge >> 1)
        if contracted and edge >> 1 >= net.leaves:
            add_children(tree, net, free, edge >> 1, parent)
        else:
            add_copy(tree, edge >> 1, parent)
    return 0
