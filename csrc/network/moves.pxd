from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.network.net cimport Net


cdef enum Kind:
    # In the order of PhyloNet's -w.
    ADD
    DELETE
    HEAD
    TAIL
    REVERSE
    REPLACE
    KINDS


cdef struct Move:
    Kind kind
    int edge       # the edge that moves or goes
    int donor      # where its tail lands: ADD, TAIL, REPLACE
    int recipient  # where its head lands: ADD, HEAD, REPLACE


cdef struct Rules:
    int max_reticulations
    double[6] weights       # 0 forbids that kind of move
    int max_reach           # in nodes crossed, how far an end may move; NONE for no limit
    int max_span            # likewise, how far apart a moved reticulation edge's ends may lie
    const char* hybrids     # per species, whether it lies below a reticulation; NULL if free
    const char* outgroup    # per species, its side of the root; NULL if free


cdef class Mover:
    # One thread's workspace for changing networks of up to `capacity` nodes.
    cdef Arena arena
    cdef const Rules* rules
    cdef int* order     # children first, for the network last checked
    cdef uint64_t* words
    cdef int* distance  # per node
    cdef int* near      # the result of `edges_near`

    # False if the move gives no binary network or breaks a rule on moves; `net` is then spoilt.
    cdef bint apply(self, Net* net, const Move* move) noexcept nogil
    # Whether the network just made by `apply` keeps the rules on results.
    cdef bint allows(self, const Net* net) noexcept nogil
    # Of the network just made by `apply`.
    cdef uint64_t fingerprint(self, const Net* net) noexcept nogil
    # Lists in `near`, and counts, the edges within `radius` nodes of `node`, not using `barred`.
    cdef int edges_near(self, const Net* net, int node, int barred, int radius) noexcept nogil
    # A move drawn by the weights. It may turn out to be impossible.
    cdef Move draw(self, const Net* net, uint64_t* random) noexcept nogil


# An edge into a reticulation, of which there must be one, drawn uniformly.
cdef int hybrid_edge(const Net* net, uint64_t* random) noexcept nogil
