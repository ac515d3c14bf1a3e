# The density of a timed gene tree, summed over the routings of its lineages (Yu et al. 2014).
#
# A routing puts a set of alleles on each edge. Its log density is that of the tree in one
# population, plus one term for each node of the network. Let A and B be the sets on the node's two
# branches, h its height, and I(h) the time up to h for which lineages of A coexist with lineages of
# B, summed over the pairs. A tree node adds I(h): that much chance to coalesce was never there. A
# reticulation, which parts A from B, takes I(h) away, and adds log(gamma) for each lineage. The
# routing is impossible if A or B coalesces with anything else before h.
#
# The sets on edges outside cycles are fixed, so the sum is a product over the network's blobs.

from libc.math cimport log, log1p
from libc.stdint cimport int64_t, uint64_t

from phylonet_py._core.likelihood.height_profile cimport HeightProfile, usable_gamma
from phylonet_py._core.likelihood.timed_trees cimport TimedTree, TimedTrees
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control


cdef struct Site:
    # One node of the network.
    double height
    double[2] log_gamma
    int blob         # the top node of its blob; a node on no cycle is a blob by itself
    bint on_cycle
    int rank         # parents rank above their children
    double reunion   # at a reticulation: the height below which its two sides cannot meet
    int reached      # scratch


cdef inline void set_gamma(Site* site, double gamma) noexcept nogil:
    gamma = usable_gamma(gamma)
    site.log_gamma[0], site.log_gamma[1] = log(gamma), log1p(-gamma)


cdef class TimedRoutings:
    cdef Arena arena
    cdef Control control
    cdef TimedTrees data
    cdef const Net* net
    cdef Site* sites
    cdef int* order         # children first
    cdef uint64_t* under    # per node, the alleles of the species that it reaches
    cdef uint64_t* carried  # per edge, in the routing at hand; an empty set comes first

    # The blob at hand.
    cdef int* members       # from the lowest up
    cdef int member_count
    cdef double summit      # the highest that its top may be
    cdef int free_node      # left out of the sums and reported to `profile`; or NONE
    cdef HeightProfile profile
    cdef const TimedTree* tree
    cdef const uint64_t** groups  # per member, room for the lineages that choose a parent
    cdef int64_t work       # on this tree
    cdef int64_t unpolled

    # Finds the blobs. The caller then sets each site's height and gammas.
    cdef int load(self, const Net* net) except -1 nogil
    # Sets, per tree, the log of the blob's factor in its density.
    cdef int sum_blob(self, int blob, double* factors) except -1 nogil
    # Fills `profile` with that factor as a function of the node's height, which is left at `low`.
    cdef int trace(self, int node, double low, double high) except -1 nogil
