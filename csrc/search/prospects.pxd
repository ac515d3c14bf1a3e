from libc.stdint cimport uint64_t

from phylonet_py._core.network.moves cimport Move
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.search.visited cimport Visited
from phylonet_py._core.support.arena cimport Arena


cdef enum Moves:
    # Ever less likely to win. A node's `settled` is the last of these that has been tried there.
    LIKELY = 1  # reversals, and tails that cross only short edges
    PLAUSIBLE   # ends that cross one node, or two for a reticulation edge, but no long edge
    UNLIKELY    # ends that cross one node more, or long edges
    ALL         # those too that have lost much before


cdef struct Target:
    # An edge that an end could move to, and what it would cross.
    int edge
    int nodes
    double length


cdef class Prospects:
    # What can be said of a short move without fitting it.
    cdef Arena arena
    cdef Visited losses      # per move, the least that it has lost in any network
    cdef uint64_t* content   # per node, a sum over the leaves below it
    cdef int* from_reticulation  # per node, how far the nearest end of a reticulation edge is
    cdef Target* reached     # per node

    # Announces the network whose moves come next. `order` has its nodes, children first.
    cdef void describe(self, const Net* net, const int* order) noexcept nogil
    # Makes targets of the edges that Mover.edges_near has listed for `node`.
    cdef void measure(
        self, const Net* net, int node, const int* edges, int count, Target* targets
    ) noexcept nogil
    # The least that the move has lost; 0 if it is new.
    cdef double loss(self, const Net* net, const Move* move) noexcept nogil
    cdef int note(self, const Net* net, const Move* move, double loss) except -1 nogil
