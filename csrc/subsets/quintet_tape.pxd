from libc.stdint cimport uint64_t

from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena

cdef enum:
    # The first values of every tape.
    ZERO
    ONE
    THIRD
    FIFTEENTH
    KINDS_OF_CONSTANT
    CONSTANTS = 16 * KINDS_OF_CONSTANT  # with their copies


cdef struct Path:
    # Edges that some lineages go up together; or, with a gamma, one lineage's choice of a parent.
    int variable    # of its last edge
    int shorter     # the same path without that edge, or NONE
    int longer      # with one more edge, or NONE
    int[3] chances  # for 2, 3 and 4 lineages; NONE until needed
    double value    # the product of its variables
    double slope
    double usage


cdef struct Chances:
    # On one path: that no lineages coalesce, that only one given pair does, and that more do.
    int path
    int lineages
    double[3] value
    double[3] slope


cdef struct Step:
    # value = none * values[apart] + one * (values[merged[0]] + values[merged[1]]) + more * settled
    int apart
    int[2] merged
    double settled


cdef struct Batch:
    # The steps of one state, which share their chances and do not depend on each other.
    int chances
    int start
    int stop


cdef struct State:
    uint64_t key
    int stamp   # the entry is in use if this is the tape's
    int values  # where its outcomes start in `outcomes`


cdef class QuintetTape:
    # The probabilities of unrooted five-tip topologies on one network, as a straight-line program.
    # Value i is made by step i.
    cdef Arena arena
    cdef Ancestry ancestry
    cdef Parameters parameters
    cdef int count
    cdef int capacity
    cdef Step* steps
    cdef Batch* batches
    cdef int batch_count
    cdef double* values
    cdef double* weights  # the count of the topologies that have each probability
    cdef double* adjoints
    cdef Path* paths
    cdef int path_count
    cdef int* first_path  # per parameter key
    cdef Chances* chances
    cdef int chances_count
    cdef State* states    # a hash table
    cdef int state_count
    cdef int state_slots
    cdef int stamp
    cdef int* outcomes
    cdef int outcome_count

    # Empties the tape. `parameters` must have been started on the network.
    cdef int restart(self, const Net* net, int species) except -1 nogil
    # Puts on the tape, for one lineage from each of 4 or 5 leaves, the chance of each topology.
    cdef int resolve(self, const int* leaves, int count, int* topologies) except -1 nogil
    cdef void forward(self) noexcept nogil
    # Adds to the slopes and usages of the parameters what the adjoints of the values give.
    cdef void backward(self) noexcept nogil
