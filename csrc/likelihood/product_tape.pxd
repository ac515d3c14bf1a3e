from phylonet_py._core.support.arena cimport Arena, capacity_of
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.support.wide cimport Wide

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
    # A value that is the chance that `entering` lineages all take an edge and become `leaving` by
    # given coalescences in a given order.
    # The next two values are its derivatives in the edge's exp(-length) and in its gamma.
    int value
    int edge
    int entering
    int leaving
    int next     # the same edge's previous crossing, or NONE


cdef struct EdgeCrossings:
    int last    # its newest crossing, or NONE
    int most    # lineages that enter it
    int* value  # at entering * (entering - 1) / 2 + leaving - 1, a crossing's value or ZERO
    double[4] filled_for  # the parameters that its values in `initial` belong to


cdef class ProductTape:
    # Gene-tree probabilities on one topology as a straight-line program.
    cdef Arena arena
    cdef Parameters parameters
    cdef int value_count
    cdef double* initial  # constants and crossings, and 0 for everything else
    cdef double* values
    cdef double* adjoints
    cdef int product_count
    cdef Product* products
    cdef int crossing_count
    cdef Crossing* crossings
    cdef int edge_count
    cdef EdgeCrossings* edges
    cdef int edge_room
    cdef void* table
    cdef Wide* wide_values
    cdef Wide* wide_adjoints

    # `parameters` must have been started on the new network.
    cdef int restart(self) except -1 nogil
    cdef int constant(self, double value) except -1 nogil
    cdef int crossing(self, int edge, int entering, int leaving) except -1 nogil
    # Returns the value that is total + left * right. `total` is ZERO or an earlier result of this.
    cdef int add_product(self, int total, int left, int right) except -1 nogil
    cdef int forward(self, bint clear_adjoints=*) except -1 nogil
    # Turns the adjoints of the values into the slopes and usages of the parameters.
    cdef void backward(self) noexcept nogil
    # The same on `wide_values` and `wide_adjoints`: slower, and nothing underflows.
    cdef int forward_wide(self) except -1 nogil
    cdef void backward_wide(self) noexcept nogil


cdef int grow_affordably(Arena arena, void* slot, size_t size) except -1 nogil


cdef inline int reserve_affordably(Arena arena, void* slot, size_t size) except -1 nogil:
    """As Arena.reserve, but stops with a message while there still is memory."""
    return 0 if size <= capacity_of((<void**> slot)[0]) else grow_affordably(arena, slot, size)
