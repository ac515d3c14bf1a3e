# Random changes of a strictly binary network. Each returns the log of its Hastings ratio, with
# the Jacobian, as a density over lengths and gammas; or minus infinity, and `net` is then spoilt.
# The caller checks for cycles and parallel edges.

from libc.stdint cimport uint64_t

from phylonet_py._core.network.net cimport Net

# These keep the topology. Steps range from `least_step` up.
cdef double change_length(Net* net, int edge, double least_step, uint64_t* random) noexcept nogil
cdef double slide_node(Net* net, double least_step, uint64_t* random) noexcept nogil
cdef double change_gamma(Net* net, double least_step, uint64_t* random) noexcept nogil

cdef double swap_neighbours(Net* net, uint64_t* random) noexcept nogil
cdef double move_tail(Net* net, bint nearby, uint64_t* random) noexcept nogil
# Each the other's reverse. `net` must have room for two more nodes.
cdef double add_reticulation(Net* net, uint64_t* random) noexcept nogil
cdef double delete_reticulation(Net* net, uint64_t* random) noexcept nogil
# These need a reticulation, as do `change_gamma` and `delete_reticulation`.
cdef double move_head(Net* net, bint nearby, uint64_t* random) noexcept nogil
cdef double flip_reticulation(Net* net, uint64_t* random) noexcept nogil
