from libc.stdint cimport uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.parameters cimport Parameters

cdef enum:
    # The first values of every tape.
    ZERO
    ONE
    THIRD
    CONSTANTS


cdef struct Blend:
    # value = parameter * values[first] + (1 - parameter) * values[second]
    int parameter
    int first
    int second


cdef struct State:
    uint64_t key   # three ranks in order
    int stamp      # the entry is in use if this is the tape's
    int[3] odd_one  # for each lineage, the value that is its chance to be the odd one out


cdef class TripleTape:
    # Triple probabilities of one topology as a straight-line program. Value i is made by blend i.
    cdef Arena arena
    cdef Ancestry ancestry
    cdef Parameters parameters
    cdef int count
    cdef int capacity
    cdef Blend* blends
    cdef double* values
    cdef double* weights   # the count of triples that have each probability
    cdef double* adjoints
    cdef State* states     # a hash table
    cdef int state_count
    cdef int state_slots
    cdef int stamp

    # Empties the tape. `ancestry` and `parameters` must describe the new network.
    cdef void restart(self) noexcept nogil
    # Puts on the tape, for lineages now at three ranks, each one's chance to be the odd one out.
    cdef int resolve(self, int u, int v, int w, int* odd_one) except -1 nogil
    cdef void forward(self, int start) noexcept nogil
    # Turns the adjoints of the values into the slopes and usages of the parameters.
    cdef void backward(self) noexcept nogil
