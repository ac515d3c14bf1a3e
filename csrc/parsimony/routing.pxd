# Routes of gene lineages up a network.
#
# The extra lineages of a routing are its steps (one lineage crossing one edge) less the edges that
# it uses. Steps add up over the clades of a gene tree. Which edges are used follows from the
# species sampled and the set of reticulation edges taken, so each partial routing carries that set.

from libc.stdint cimport int64_t, uint64_t

from phylonet_py._core.parsimony.budget cimport Budget
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.network.net cimport Net

cdef enum:
    # The toll of an edge. A trifle of 1 beside it decides only between equally good routings.
    STEP = 1 << 20


cdef struct Route:
    int64_t toll    # paid so far
    uint64_t taken  # one bit for each reticulation edge
    int top         # the node at which the lineages have become one


cdef struct Span:
    # Some routes of `Router.routes`.
    int first
    int count


cdef struct Front:
    # Routes of which none is sure to end at least as well as another.
    Route* routes
    uint64_t* trails  # in a polytomy: per route, the nodes that its lineages have left
    int words         # in one trail; 0 outside polytomies
    int count


cdef struct Meeting:
    # The remembered ways for lineages at two nodes to meet.
    int64_t sample  # valid while this is `Router.sample`
    int64_t nodes
    Span ways


cdef struct Place:
    # One node of the network.
    int rank          # parents rank above their children
    uint64_t[2] bit   # of each edge above; 0 unless this is a reticulation
    int64_t[2] toll   # of each edge above
    Route exit        # a way on to the root
    bint sure         # every routing of the sample passes here
    uint64_t feeders  # else: a routing passes here if it takes one of these


cdef class Router:
    cdef Arena arena
    cdef Control control
    cdef const Net* net
    cdef int* order
    cdef Place* places

    # Set by `begin_sample`.
    cdef int64_t sample
    cdef int sure_edges      # edges with a toll that every routing uses
    cdef uint64_t* optional  # for each other edge with a toll, the bits that mean it is used
    cdef int optional_count

    cdef Route* routes  # of all finished clades; route i is a lineage at leaf i
    cdef int route_count
    cdef Meeting* meetings
    cdef Front[3] fronts
    cdef uint64_t* trail
    cdef Budget budget

    # `free` marks the edges without a toll; it may be NULL.
    cdef int load(self, const Net* net, const bint* free) except -1 nogil
    # Announces which species the next gene trees hold, and forgets all routes but the leaves'.
    cdef int begin_sample(self, const int* species, int count) except -1 nogil
    # The routes of a gene-tree node from those of its children, which are `spans[children[i]]`.
    cdef int join(
        self, const Span* spans, const int* children, int count, Span* joined
    ) except -1 nogil
    # The same with a trifle on `edge`, unless that is NONE. Returns whether some route has paid a
    # trifle. It remembers no meetings, so its routes can be dropped by resetting `route_count`.
    cdef bint join_with_trifle(
        self, const Span* spans, const int* children, int count, int edge, Span* joined
    ) except -1 nogil
    # Whether one of the routes has taken this reticulation edge.
    cdef bint may_take(self, Span span, int edge) noexcept nogil
    # STEP times the fewest extra lineages of a whole gene tree, plus any trifle that it must pay.
    cdef int64_t least_toll(self, Span root) noexcept nogil
