from libc.stdint cimport uint64_t

from phylonet_py._core.network.net cimport Net
from phylonet_py._core.sampling.posterior cimport Posterior
from phylonet_py._core.sampling.state cimport State
from phylonet_py._core.support.arena cimport Arena


cdef struct Mode:
    # An approximation to the posterior on one topology: `factor @ (logits - centre)` has
    # independent logistic entries, and the other lengths and gammas follow their prior.
    uint64_t key
    Net net
    int count        # of logits
    int* variables   # the key of each, as in Parameters
    double* centre
    double* factor   # upper triangular, by rows
    double log_scale  # of the mode's share of the proposals, times the factor's determinant
    double shares_so_far


cdef class Jumps:
    # Proposes a whole network, whatever the present one. Immutable, so chains share it.
    cdef Arena arena
    cdef Mode* modes
    cdef int count

    # The mode of that topology, or NULL.
    cdef const Mode* find(self, uint64_t key) noexcept nogil
    # Sets `state` but for its likelihood, and returns its mode. `work` holds a number per variable.
    cdef const Mode* draw(
        self, State* state, Posterior posterior, double* work, uint64_t* random
    ) noexcept nogil


# The log density of drawing a state of that mode, over lengths and gammas.
cdef double log_chance(const Mode* mode, State* state, double* work) noexcept nogil
