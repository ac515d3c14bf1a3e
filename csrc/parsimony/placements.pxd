# The ways to place the tips of a gene clade on the copies of their species.
#
# The extra lineages of a gene tree are those among the lineages of one clade, those among the rest,
# and one for each edge that both use. So all that the rest needs to know of a clade's placement is
# the node where its lineages have become one, and the edges that they use. A placement is dropped
# if another one is at least as good whatever the rest does, which leaves few and keeps the count
# exact.
#
# The children of a polytomy are added one by one. Their own lineages merge wherever they meet, so
# an edge that only those use is open to the next child at no cost.

from libc.stdint cimport int64_t, uint64_t

from phylonet_py._core.parsimony.unfolding cimport Unfolding
from phylonet_py._core.parsimony.budget cimport Budget
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control


cdef struct Placement:
    # Two sets of edges follow it in memory: those used, and those closed to a further child.
    int cost  # extra lineages so far
    int top


cdef struct Span:
    # Some placements of `Placer.store`.
    int first
    int count


cdef class Placer:
    cdef Arena arena
    cdef Control control
    cdef Unfolding tree
    cdef size_t stride      # of a placement, in words
    cdef uint64_t* store
    cdef int stored
    cdef Budget budget

    # Forgets all placements, and sets the span of each species' tip on the tree as now loaded.
    cdef int restart(self, Span* tips, int species_count) except -1 nogil
    # Adds a child to a gene-tree node. Only the edges in `shared` can be used by tips that are yet
    # to come. With the `last` child the node is complete.
    cdef int join(
        self, Span so_far, Span child, const uint64_t* shared, bint last, Span* joined
    ) except -1 nogil
    cdef int least_cost(self, Span span) noexcept nogil
