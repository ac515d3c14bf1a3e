from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.block_sums cimport BlockSums
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.triples.triple_tape cimport TripleTape


cdef struct Sums:
    # Vectors over the recipient edges are `width` long. Nodes go by rank.
    int width
    bint* above           # per node, whether it lies above either leaf of the pair
    double* seen          # per species, its three counts with the pair
    double* from_donor    # per node, the three triple probabilities of a lineage that starts there
    double* residual      # per triple and recipient: residual over variance, summed over its leaves
    double* precision     # likewise, count over variance
    double* at_recipient  # precision times the probability at the recipient
    double* slope         # per donor and recipient, as a difference from the donor's first parent
    double* curvature


cdef class Screen:
    cdef Arena arena
    cdef double* memory
    cdef int* leaves   # in the order of a walk, so that neighbours are relatives
    cdef int* column   # per edge, its place in a vector
    cdef Sums sums

    # As Criterion.screen. The tape must be empty, and its ancestry and parameters those of `net`.
    cdef int rank_edges(
        self, const Net* net, TripleTape tape, BlockSums counts, double* gain
    ) except -1 nogil


# An edge held at the longest length gets twice as long when a new edge ends on it. This adds what
# that is worth, from the slopes of an evaluation, to the new edges that gain by themselves.
cdef void credit_stretching(Parameters parameters, double* gain, size_t edges) noexcept nogil
