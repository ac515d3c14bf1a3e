from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport leading_zeros
from phylonet_py._core.network.net cimport Net


cdef struct Place:
    # A node, with its neighbours given by rank.
    int node
    int[2] parent
    int dominator     # the nearest node that every path from the root passes; NONE at the root
    int first_dominated    # the nodes whose dominator this is, if they dominate a sampled leaf
    int next_dominated
    int rest          # itself if it is a reticulation, and otherwise its parent
    uint64_t chain    # itself and its dominators, as far as their bits are in the same word


cdef class Ancestry:
    # Who lies above whom in one network. Nodes are ranked children first; the root is last.
    cdef Arena arena
    cdef int size
    cdef Place* places
    cdef int* rank       # per node
    cdef int* order      # the node of each rank
    cdef int words
    cdef uint64_t* above  # per rank, a bit for itself and for each ancestor

    cdef int load(self, const Net* net, int species) except -1 nogil


cdef inline bint reaches(Ancestry ancestry, int upper, int lower) noexcept nogil:
    return (ancestry.above[lower * ancestry.words + (upper >> 6)] >> (upper & 63)) & 1


cdef inline int advanced(Ancestry ancestry, int rank, const int* others, int count) noexcept nogil:
    """Moves a lineage up until it must wait for another one, or choose a parent that matters."""
    cdef uint64_t chain, alone
    cdef int other, top, stop = rank
    while True:
        chain = alone = ancestry.places[rank].chain
        for other in range(count):
            alone &= ~ancestry.above[others[other] * ancestry.words + (rank >> 6)]
        top = (rank | 63) - leading_zeros(alone | 1)
        rank = ancestry.places[top].rest
        stop = rank if alone else stop
        if alone != chain:
            return stop
        rank = ancestry.places[top].dominator
