from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.network.net cimport Net


cdef struct Place:
    # A node, with its neighbours given by rank.
    int node
    int[2] parent
    int dominator     # the nearest node that every path from the root passes; NONE at the root
    int first_dominated    # the nodes whose dominator this is, if they dominate a sampled leaf
    int next_dominated


cdef class Ancestry:
    # Who lies above whom in one network. Nodes are ranked children first; the root is last.
    cdef Arena arena
    cdef int size
    cdef Place* places
    cdef int* rank       # per node
    cdef int* order      # the node of each rank
    cdef int words
    cdef uint64_t* reach  # per rank, a bit for itself and for each descendant

    cdef int load(self, const Net* net, int species) except -1 nogil


cdef inline bint reaches(Ancestry ancestry, int upper, int lower) noexcept nogil:
    return (ancestry.reach[upper * ancestry.words + (lower >> 6)] >> (lower & 63)) & 1
