from libc.stdint cimport uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.parameters cimport Parameters

cdef enum:
    THIRD  # the first value of every tape
    CONSTANTS


cdef struct Blend:
    # At a reticulation: values[result] = gamma * values[first] + (1 - gamma) * values[second].
    # On an edge, `first` and `second` are a pair's minor and major triples at the top, and those at
    # the bottom are values[result] and the next.
    int result
    int first
    int second
    int stage  # 3 * rank for a node's gamma, and one or two more for its edges


cdef struct Stage:
    # The blends that share one parameter.
    int parameter
    int stop  # in `sorted`


cdef struct State:
    uint64_t key   # three ranks in order
    int stamp      # the entry is in use if this is the tape's
    int[3] odd_one  # for each lineage, the value that is its chance to be the odd one out


cdef class TripleTape:
    # Triple probabilities of one topology as a straight-line program.
    cdef Arena arena
    cdef Ancestry ancestry
    cdef Parameters parameters
    cdef int count
    cdef int capacity
    cdef Blend* blends     # in the order that they were made
    cdef int blend_count
    cdef int* stage_sizes
    cdef Blend* sorted     # from the root down, so that one seldom waits for the last
    cdef Stage* stages     # those that have blends, in that order
    cdef int stage_count
    cdef double* values
    cdef double* weights   # the count of triples that have each probability
    cdef double* adjoints
    cdef State* states     # a hash table
    cdef int state_count
    cdef int state_slots
    cdef int stamp

    # Empties the tape. `ancestry` and `parameters` must describe the new network.
    cdef int restart(self) except -1 nogil
    # Puts on the tape, for lineages now at three ranks, each one's chance to be the odd one out.
    # They have their values at once.
    cdef int resolve(self, int u, int v, int w, int* odd_one) except -1 nogil
    # Readies what has been resolved for the next two.
    cdef int finish(self) except -1 nogil
    cdef void forward(self) noexcept nogil
    # Adds what the adjoints of the values imply to the slopes and usages of the parameters.
    cdef void backward(self) noexcept nogil
