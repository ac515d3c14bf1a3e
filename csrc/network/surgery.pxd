from phylonet_py._core.network.net cimport Net

# Cutting and joining edges. The caller checks for cycles and parallel edges afterwards.
# Each marks the nodes around its change as unsettled.

# A loose edge between two new nodes, for `attach_tail` and `attach_head` to place.
cdef int new_edge(Net* net) noexcept nogil
# Each frees one end and returns the edge that is left in its place, or NONE.
cdef int detach_tail(Net* net, int edge) noexcept nogil
cdef int detach_head(Net* net, int edge) noexcept nogil
cdef void attach_tail(Net* net, int edge, int target) noexcept nogil
cdef void attach_head(Net* net, int edge, int target) noexcept nogil
# Removes a reticulation edge, and any reticulation left with parallel edges.
cdef bint delete_edge(Net* net, int edge) noexcept nogil
# One of two edges with the same ends, or NONE.
cdef int parallel_edge(const Net* net) noexcept nogil
