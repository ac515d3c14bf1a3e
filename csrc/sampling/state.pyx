"""The states of a chain, and their canonical numbering."""

from libc.string cimport memcpy

from phylonet_py._core.network.net cimport (
    NONE,
    Node,
    children_first,
    copy_net,
    is_hybrid,
    topology_hash,
)
from phylonet_py._core.network.surgery cimport parallel_edge
from phylonet_py._core.support.rng cimport mix


cdef int make_room(State* state, Arena arena, int capacity) except -1:
    state.net.nodes = <Node*> arena.take(capacity * sizeof(Node))
    state.rate = <double*> arena.take(2 * capacity * sizeof(double))
    return 0


cdef void copy_state(State* target, const State* source) noexcept nogil:
    copy_net(&target.net, &source.net)
    target.key, target.prior = source.key, source.prior
    memcpy(target.rate, source.rate, 2 * source.net.size * sizeof(double))


cdef bint renumber(State* target, const Net* source, int* order, uint64_t* words) noexcept nogil:
    # Breadth first from the leaves. Only the order of a reticulation's parents is open, and the
    # hashes of the nodes, which `topology_hash` leaves in the second half of `words`, settle it.
    if parallel_edge(source) != NONE or not children_first(source, order):
        return False
    cdef const uint64_t* hashes = words + source.size
    if source.size > 2 * source.leaves:
        topology_hash(source, order, words)
    cdef Net* net = &target.net
    cdef int* number = order + source.size
    cdef int node, side, parent, turned, found = source.leaves
    cdef bint canonical = True
    cdef uint64_t key = 0
    cdef const Node* old
    cdef Node* new
    net.leaves, net.size, net.score = source.leaves, source.size, source.score
    for node in range(source.size):
        order[node] = node
        number[node] = node if node < source.leaves else NONE
        net.nodes[node] = Node([NONE, NONE], [NONE, NONE], [1, 1], 0.5, [0, 0], 0)
    for node in range(source.size):
        old, new, turned = &source.nodes[order[node]], &net.nodes[node], 0
        if is_hybrid(source, order[node]):
            turned = hashes[old.parent[0]] > hashes[old.parent[1]]
            canonical &= hashes[old.parent[0]] != hashes[old.parent[1]]
            new.gamma = 1 - old.gamma if turned else old.gamma
        for side in range(1 + is_hybrid(source, order[node])):
            parent = old.parent[side ^ turned]
            new.apart[side] = old.apart[side ^ turned]
            if parent == NONE:
                net.root = node
                continue
            if number[parent] == NONE:
                number[parent], order[found] = found, parent
                found += 1
            parent = number[parent]
            new.parent[side] = parent
            net.nodes[parent].below[net.nodes[parent].below[0] != NONE] = 2 * node + side
            key += mix(<uint64_t> (2 * node + side) << 32 | parent)
    target.key = key << 2 | 2 | canonical
    return True
