# The likelihood of timed gene trees on one network, blob by blob so that a node can move alone.

from phylonet_py._core.likelihood.timed_routings cimport Site, TimedRoutings
from phylonet_py._core.likelihood.timed_trees cimport TimedTrees
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena


cdef class BlobProduct:
    cdef Arena arena
    cdef TimedTrees data
    cdef TimedRoutings routings
    cdef const Net* net
    cdef Site* sites      # those of `routings`, whose heights and gammas the caller sets
    cdef double* factors  # per inner node that tops a blob, and per tree
    cdef double* by_tree  # log densities, as of the last `total`

    cdef int load(self, const Net* net) except -1 nogil
    # The log likelihood, after any change to the sites.
    cdef double evaluate(self) except? 1 nogil
    # The same, if only `move` has changed them since.
    cdef double total(self) noexcept nogil
    # As of the last of those two.
    cdef double of_locus(self, int locus) noexcept nogil
    # Gives the node its best height from `low` to `high`, and its best gamma. Returns the gain.
    cdef double move(self, int node, double low, double high, double tolerance) except? -1 nogil
