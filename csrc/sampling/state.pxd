# One state of a chain: a strictly binary network with what is known about it.
#
# The branch above the root (the stem) has a length too, with an Exp(1) prior of its own. No
# likelihood depends on it, so the rest keeps its distribution, and no move treats the root apart.

from libc.math cimport log
from libc.stdint cimport uint64_t

from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena


cdef struct State:
    Net net        # numbered by `renumber`; its score is the log likelihood
    uint64_t key   # of the numbered topology; never 0
    double prior   # its logarithm, without the stem
    double* rate   # per edge, of the exponential prior on its length


cdef inline double length_of(const Net* net, int edge) noexcept nogil:
    return -log(net.nodes[edge >> 1].apart[edge & 1])


cdef inline double* apart_of(Net* net, int edge) noexcept nogil:
    return &net.nodes[edge >> 1].apart[edge & 1]


cdef inline bint is_canonical(uint64_t key) noexcept nogil:
    """False if a symmetry of the topology leaves a choice of numberings."""
    return key & 1


cdef int make_room(State* state, Arena arena, int capacity) except -1
cdef void copy_state(State* target, const State* source) noexcept nogil
# Numbers the nodes by the topology alone, so that equal topologies share a key, a compiled
# likelihood and their parameters' names. False on a cycle or parallel edges.
# `order` and `words` hold 2 * size items each.
cdef bint renumber(State* target, const Net* source, int* order, uint64_t* words) noexcept nogil
