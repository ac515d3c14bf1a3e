from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.block_sums cimport BlockSums
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.fitting.parameters cimport Parameters
from phylonet_py._core.triples.triple_tape cimport TripleTape


cdef struct Chances:
    # Of a third lineage, and of the pair's first leaf, to be the odd one out.
    double third
    double first


cdef struct Change:
    # A donor whose chances differ from its first parent's.
    int rank
    Chances here
    Chances above


cdef struct Inflow:
    # What an edge below an inner node passes on to an edge above it.
    int rank
    int column
    int[2] below  # columns; for a missing child, one that is always 0
    double gamma


cdef class Screen:
    # A vector has a column for each edge: a node's first at its number, then the second ones.
    cdef Arena arena
    cdef TripleTape tape
    cdef int width
    cdef int* leaves   # in the order of a walk, so that neighbours are relatives
    cdef int* column   # per edge
    cdef Inflow* inflows  # children first
    cdef int inflow_count
    # The rest is for the pair of leaves at hand.
    cdef bint* above   # per rank, whether the node lies above either leaf
    cdef Chances* from_donor  # per rank, of a lineage that starts there
    cdef Change* changes
    cdef int change_count
    cdef double* vectors
    # Per donor, a vector of slopes and one of curvatures, as differences from its first parent.
    cdef double* table

    # As Criterion.screen. The tape's ancestry and parameters must be those of `net`.
    cdef int rank_edges(self, const Net* net, BlockSums counts, double* gain) except -1 nogil


# An edge held at the longest length gets twice as long when a new edge ends on it. This adds what
# that is worth, from the slopes of an evaluation, to the new edges that gain by themselves.
cdef void credit_stretching(Parameters parameters, double* gain, size_t edges) noexcept nogil
