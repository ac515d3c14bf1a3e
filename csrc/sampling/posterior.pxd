from libc.stdint cimport uint64_t

from phylonet_py._core.fitting.fitter cimport SmoothCriterion
from phylonet_py._core.fitting.parameters cimport Variable
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.sampling.state cimport State
from phylonet_py._core.support.arena cimport Arena


cdef struct Compiled:
    uint64_t key          # of the topology; 0 while there is none
    uint64_t last_used
    void* criterion       # a SmoothCriterion, kept alive by `Posterior.twins`
    Net net


cdef class Posterior:
    # Prior and likelihood of states, for one thread. The topologies used last stay compiled.
    cdef Arena arena
    cdef SmoothCriterion criterion
    cdef object rescore
    cdef object allowance
    cdef list twins
    cdef Compiled* compiled
    cdef int compiled_count
    cdef int active          # the one last loaded
    cdef uint64_t clock
    cdef int leaves
    cdef int max_reticulations
    cdef int capacity        # the most nodes of a network
    cdef double* count_prior  # per number of reticulations
    cdef int* order
    cdef uint64_t* words
    cdef State probe         # for the methods that Python calls
    # Those that the likelihood of the topology last loaded depends on.
    cdef Variable* variables
    cdef int variable_count
    cdef const int* index_of  # per key, as in Parameters

    # Sets `state` to the network, numbered and with its prior. False if it is no valid network.
    cdef bint adopt(self, State* state, const Net* net) noexcept nogil
    # Sets the rates and the prior.
    cdef void weigh(self, State* state) noexcept nogil
    cdef int load(self, const State* state) except -1 nogil
    # Sets the log likelihood; `with_slopes` also sets those of the variables.
    cdef int score(self, State* state, bint with_slopes) except -1 nogil
    # As `adopt`, for a Point from Python, which it checks.
    cdef int receive(self, State* state, point) except -1


cdef inline double* value_of(Net* net, int key) noexcept nogil:
    """Where a network keeps the variable that Parameters calls `key`."""
    if key & 1:
        return &net.nodes[key >> 2].gamma
    return &net.nodes[key >> 2].apart[(key >> 1) & 1]
