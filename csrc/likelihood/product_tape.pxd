from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.parameters cimport Parameters

cdef enum:
    # The first values of every tape.
    ZERO
    ONE


cdef struct Product:
    # values[total] += values[left] * values[right]
    int total
    int left
    int right


cdef struct Crossing:
    # A value that is the chance that `entering` lineages all take an edge and `leaving` leave it.
    int value
    int edge
    int entering
    int leaving
    int next     # the same edge's previous crossing, or NONE
    double by_length  # its derivative in the edge's exp(-length)
    double by_gamma


cdef class ProductTape:
    # Gene-tree probabilities on one topology as a straight-line program.
    cdef Arena arena
    cdef Parameters parameters
    cdef int value_count
    cdef double* initial  # constants, and 0 for everything else
    cdef double* values
    cdef double* adjoints
    cdef int product_count
    cdef Product* products
    cdef int crossing_count
    cdef Crossing* crossings
    cdef int edge_count
    cdef int* last_crossing  # per edge
    cdef double* table

    # `parameters` must have been started on the new network.
    cdef int restart(self) except -1 nogil
    cdef int constant(self, double value) except -1 nogil
    cdef int crossing(self, int edge, int entering, int leaving) except -1 nogil
    # Returns the value that is total + left * right. `total` is ZERO or an earlier result of this.
    cdef int add_product(self, int total, int left, int right) except -1 nogil
    # Also clears the adjoints.
    cdef int forward(self) except -1 nogil
    # Turns the adjoints of the values into the slopes and usages of the parameters.
    cdef void backward(self) noexcept nogil


# As Arena.reserve, but stops with a message while there still is memory.
cdef int reserve_affordably(Arena arena, void* slot, size_t size) except -1 nogil
