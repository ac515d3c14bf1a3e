from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.network.net cimport NONE, Net


cdef struct Variable:
    # A number from 0 to 1: an edge's exp(-length), or the gamma of a reticulation's first edge.
    double value
    double complement  # 1 - value, kept apart so that it has all its digits
    double slope       # of the score; for a gamma the two edges move together
    double usage       # how many lineages are expected to meet it, which scales a fitting step
    double least
    int key


cdef class Parameters:
    # Those that one compiled network depends on, numbered in the order of their first use.
    cdef Arena arena
    cdef const Net* net
    cdef double least_apart  # exp(-longest length)
    cdef const bint* pinned  # per edge, whether its length must stay 0; may be NULL
    cdef int count
    cdef Variable* items
    cdef int* index_of  # per key, or NONE

    cdef int start(self, const Net* net) except -1 nogil
    cdef int add(self, int key) noexcept nogil
    cdef void clear_slopes(self) noexcept nogil
    # Writes the values back, and gives unused edges the neutral length 1.
    cdef void store(self, Net* net) noexcept nogil


cdef inline int length_key(int edge) noexcept nogil:
    return 2 * edge


cdef inline int gamma_key(int node) noexcept nogil:
    return 4 * node + 1


cdef inline bint is_gamma(int key) noexcept nogil:
    return key & 1


cdef inline int use(Parameters parameters, int key) noexcept nogil:
    """The parameter's index. On first use it takes its value from the network."""
    return parameters.index_of[key] if parameters.index_of[key] != NONE else parameters.add(key)
