# The likelihood of timed gene trees as a function of one node's height and gamma.
#
# It is a saw, so slopes are of no use. Raising a tree node gains until the node passes a
# coalescence between its two sides, which ends the routings that need it. Lowering a reticulation
# gains until it passes a coalescence, which adds a lineage that must choose a parent. The best
# height is therefore at a coalescence or at an end of the range, and branch and bound finds it.

from libc.stdint cimport uint64_t

from phylonet_py._core.likelihood.timed_trees cimport Coalescence, TimedTrees
from phylonet_py._core.support.arena cimport Arena


cdef struct Parting:
    # The alleles on the two branches of a node, followed up to its height.
    const uint64_t* left
    const uint64_t* right
    int on_left             # lineages
    int on_right
    double shared_time      # of the pairs of a left and a right lineage
    const Coalescence* next


cdef struct Term:
    # The routings of one tree that put the same two sets on the node's branches.
    uint64_t key
    double log_weight  # with the node at `low`, and without its gamma
    double ceiling     # the first coalescence between the sets
    int on_left
    int on_right
    int first_step
    int step_end


cdef struct Step:
    # A coalescence within one of the sets.
    double time
    bint on_left


cdef inline double usable_gamma(double gamma) noexcept nogil:
    """A fitted gamma keeps off 0 and 1, so that every routing has a finite logarithm."""
    return min(max(gamma, 1e-12), 1 - 1e-12)


cdef class HeightProfile:
    cdef Arena arena
    cdef TimedTrees data
    cdef bint hybrid
    cdef double low
    cdef double high
    cdef Term* terms
    cdef int term_count
    cdef int tree_start   # the first term of the tree being added
    cdef int* tree_end    # per tree
    cdef Step* steps
    cdef int step_count
    cdef double* offset   # per tree, the rest of its log density; matters among candidate trees
    cdef double* heights  # the places where the best may be, in order

    # The best point so far. The caller starts it at the node's height and gamma.
    cdef double height
    cdef double gamma
    cdef double value

    cdef void begin(self, bint hybrid, double low, double high) noexcept nogil
    cdef int add(self, const Parting* parting, double log_weight) except -1 nogil
    cdef void end_tree(self, int tree) noexcept nogil
    # Moves the best point, to within `tolerance` of the best height. Returns the gain.
    cdef double maximise(self, double tolerance) except? -1 nogil
    # Sets, per tree, the log of the blob's factor at the best point.
    cdef void factors_at_best(self, double* factors) noexcept nogil
