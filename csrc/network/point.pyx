"""A network of the search, frozen."""

from libc.math cimport log
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from phylonet_py._core.network.net cimport (
    Binary,
    Node,
    children_first,
    copy_net,
    gamma_of,
    is_edge,
    reticulations,
    to_network,
    topology_hash,
)
from phylonet_py._core.support.rng cimport mix


cdef class Point:
    def __init__(self, network, dict species_index not None, bint fixed, free=()):
        """An unscored binary network. If `fixed`, no move will disturb its edges, but for those
        whose places are `free`."""
        cdef Binary binary = Binary(network, species_index)
        cdef int node, edge
        if not binary.strictly_binary:
            raise ValueError("A search needs a binary network.")
        for node in range(binary.net.size):
            binary.net.nodes[node].backbone = [fixed, fixed]
        for place in set(free).intersection(range(binary.edge_count)):
            edge = binary.edge_of[place]
            binary.net.nodes[edge >> 1].backbone[edge & 1] = False
        self.arena, self.net = binary.arena, binary.net

    @property
    def score(self):
        return self.net.score

    @property
    def reticulations(self):
        return reticulations(&self.net)

    @property
    def fingerprint(self):
        """Equal for isomorphic networks."""
        cdef Arena scratch = Arena()
        cdef int* order = <int*> scratch.take(2 * self.net.size * sizeof(int) + sizeof(int))
        cdef uint64_t* words = <uint64_t*> scratch.take(2 * self.net.size * sizeof(uint64_t))
        if self.net.size:
            children_first(&self.net, order)
        return topology_hash(&self.net, order, words)

    @property
    def least_gamma(self):
        cdef int edge
        cdef double least = 1
        for edge in range(2 * self.net.size):
            if is_edge(&self.net, edge):
                least = min(least, gamma_of(&self.net, edge))
        return least

    @property
    def longest(self):
        """The greatest length of an edge."""
        cdef int edge
        cdef double least = 1
        for edge in range(2 * self.net.size):
            if is_edge(&self.net, edge):
                least = min(least, self.net.nodes[edge >> 1].apart[edge & 1])
        return -log(least)

    @property
    def identity(self):
        """Equal for points that are the same in every number."""
        cdef const Node* node
        cdef uint64_t word = 0
        cdef int number, side
        for number in range(self.net.size):
            node = &self.net.nodes[number]
            word = mix(mix(word + node.settled) + bits_of(node.gamma))
            for side in range(2):
                word = mix(mix(word + node.parent[side]) + node.below[side])
                word = mix(mix(word + node.backbone[side]) + bits_of(node.apart[side]))
        return self.net.score, word

    def network(self, species):
        return to_network(&self.net, species)


cdef inline uint64_t bits_of(double value) noexcept:
    cdef uint64_t word
    memcpy(&word, &value, sizeof(word))
    return word


cdef Point point_of(const Net* net):
    cdef Point point = Point.__new__(Point)
    point.arena = Arena()
    point.net.nodes = <Node*> point.arena.take(net.size * sizeof(Node))
    copy_net(&point.net, net)
    return point
