"""Which short moves are worth a fit.

Most winners cross an edge that the fit has shrunk to nearly nothing. And a move that lost much
loses again after a change elsewhere, so a move is known by the leaves around it.
"""

from libc.math cimport INFINITY, exp, log

from phylonet_py._core.network.moves cimport TAIL
from phylonet_py._core.network.net cimport NONE, is_hybrid, tail_of
from phylonet_py._core.support.rng cimport mix


cdef class Prospects:
    def __cinit__(self, size_t capacity):
        self.arena = Arena()
        self.losses = Visited()
        self.content = <uint64_t*> self.arena.take(capacity * sizeof(uint64_t))
        self.from_reticulation = <int*> self.arena.take(capacity * sizeof(int))
        self.reached = <Target*> self.arena.take(capacity * sizeof(Target))

    cdef void describe(self, const Net* net, const int* order) noexcept nogil:
        cdef int place, node, side, edge
        cdef uint64_t word
        cdef int* far = self.from_reticulation
        for place in range(net.size):
            node = order[place]
            word = mix(node + 1) if node < net.leaves else 0
            far[node] = 0 if is_hybrid(net, node) else net.size
            for side in range(2):
                edge = net.nodes[node].below[side]
                if edge != NONE:
                    word += self.content[edge >> 1]
                    far[node] = min(far[node], far[edge >> 1] + (not is_hybrid(net, edge >> 1)))
            self.content[node] = mix(word) if is_hybrid(net, node) else word
        for place in range(net.size - 2, -1, -1):
            node = order[place]
            far[node] = min(far[node], far[net.nodes[node].parent[0]] + 1)

    cdef void measure(
        self, const Net* net, int node, const int* edges, int count, Target* targets
    ) noexcept nogil:
        cdef Target* reached = self.reached
        cdef int index, near, far
        for index in range(count):
            near, far = ends(net, edges[index])
            reached[near].nodes = reached[far].nodes = NONE
        reached[node] = Target(NONE, 0, 0)
        for index in range(count):
            near, far = ends(net, edges[index])
            if reached[near].nodes == NONE or NONE != reached[far].nodes < reached[near].nodes:
                near, far = far, near
            targets[index] = Target(edges[index], reached[near].nodes, reached[near].length)
            if reached[far].nodes == NONE:
                reached[far].nodes = reached[near].nodes + 1
                reached[far].length = reached[near].length + known_length(net, edges[index])

    cdef double loss(self, const Net* net, const Move* move) noexcept nogil:
        cdef double least = self.losses.ceiling(signature(self.content, net, move))
        return 0 if least == INFINITY else least

    cdef int note(self, const Net* net, const Move* move, double loss) except -1 nogil:
        cdef uint64_t key = signature(self.content, net, move)
        return self.losses.note(key, min(loss, self.losses.ceiling(key)))


cdef inline (int, int) ends(const Net* net, int edge) noexcept nogil:
    """The branch above the root has the root at both ends."""
    return edge >> 1, edge >> 1 if edge >> 1 == net.root else tail_of(net, edge)


cdef inline double known_length(const Net* net, int edge) noexcept nogil:
    """0 where the data say little: on a reticulation edge, and on one that enters no score."""
    cdef double apart = net.nodes[edge >> 1].apart[edge & 1]
    return 0 if is_hybrid(net, edge >> 1) or apart == exp(-1.0) else -log(apart)


cdef uint64_t signature(const uint64_t* content, const Net* net, const Move* move) noexcept nogil:
    """Of what moves, what it leaves, where it lands, and a reticulation's other parent."""
    cdef int head = move.edge >> 1, tail = tail_of(net, move.edge)
    cdef int target = move.donor if move.kind == TAIL else move.recipient
    cdef uint64_t word = mix(mix(content[head] + move.kind) + content[tail])
    if target != NONE:
        word = mix(word + content[target >> 1])
        if is_hybrid(net, target >> 1):
            word = mix(word + content[tail_of(net, target)])
    if is_hybrid(net, head):
        word = mix(word + content[tail_of(net, move.edge ^ 1)])
    return word
