# The binary network of the kernels.
#
# Nodes 0 to leaves - 1 are the leaves. A leaf's number is its species' index; leaves past the last
# species were never sampled. An edge is named by its lower end: edge 2 * node + slot comes from
# that node's parent[slot]. Edge 2 * root stands for the infinite branch above the root.
#
# The search keeps every node strictly binary. A network that is only scored may also have
# one-child nodes and parallel edges.

from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena

cdef enum:
    NONE = -1


cdef struct Node:
    int[2] parent     # parent[1] is NONE unless this is a reticulation
    int[2] below      # the edges to the children; below[1] is NONE for one child, both for a leaf
    double[2] apart   # exp(-length) of each edge above: two lineages on it do not coalesce
    double gamma      # of the edge from parent[0]
    bint[2] backbone  # edges that moves must keep in place
    int settled       # no move within this radius has helped since the surroundings changed


cdef struct Net:
    int leaves
    int size
    int root
    double score
    Node* nodes


cdef inline bint is_hybrid(const Net* net, int node) noexcept nogil:
    return net.nodes[node].parent[1] != NONE


cdef inline int tail_of(const Net* net, int edge) noexcept nogil:
    return net.nodes[edge >> 1].parent[edge & 1]


cdef inline bint is_edge(const Net* net, int edge) noexcept nogil:
    """Whether a number below 2 * size is in use. The branch above the root counts."""
    return edge & 1 == 0 or is_hybrid(net, edge >> 1)


cdef inline double gamma_of(const Net* net, int edge) noexcept nogil:
    if not is_hybrid(net, edge >> 1):
        return 1.0
    return 1.0 - net.nodes[edge >> 1].gamma if edge & 1 else net.nodes[edge >> 1].gamma


cdef inline int reticulations(const Net* net) noexcept nogil:
    return (net.size - 2 * net.leaves + 1) // 2


# `target.nodes` must have room.
cdef void copy_net(Net* target, const Net* source) noexcept nogil
# Fills `order` (2 * size numbers of room) with the nodes, children first. False on a cycle.
cdef bint children_first(const Net* net, int* order) noexcept nogil
# Equal for isomorphic networks. `work` holds 2 * size words.
cdef uint64_t topology_hash(const Net* net, const int* order, uint64_t* work) noexcept nogil
# The public Network, with lengths and gammas.
cdef object to_network(const Net* net, species)


cdef class Binary:
    # A public Network in this form. Absent lengths start at 1 and absent gammas at 0.5.
    cdef Arena arena
    cdef Net net
    cdef readonly object network  # as given, or with its polytomies resolved
    cdef int edge_count           # of `network`
    cdef int* edge_of             # per edge of `network`
    cdef double* length           # per edge of `net`, exactly as given; NaN if absent
    cdef double* gamma            # likewise; 1 on edges that enter no reticulation
    cdef readonly bint strictly_binary

    cdef bint load(self, network, dict species_index) except -1
