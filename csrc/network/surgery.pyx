"""Cutting and joining the edges of a binary network."""

from libc.math cimport exp, sqrt

from phylonet_py._core.network.net cimport NONE, Node, is_hybrid, tail_of

from phylonet_py.tuning import TUNING

cdef double NEW_LENGTH = TUNING.new_length


cdef int new_edge(Net* net) noexcept nogil:
    cdef int tail = net.size, head = net.size + 1
    cdef double apart = exp(-NEW_LENGTH)
    net.size += 2
    net.nodes[tail] = Node([NONE, NONE], [2 * head + 1, NONE], [apart, apart], 0.5, [0, 0], 0)
    net.nodes[head] = Node([NONE, tail], [NONE, NONE], [apart, apart], 0.5, [0, 0], 0)
    return 2 * head + 1


cdef int detach_tail(Net* net, int edge) noexcept nogil:
    cdef int tail = tail_of(net, edge)
    cdef Node* node = &net.nodes[tail]
    cdef int sibling = node.below[0] + node.below[1] - edge
    if tail == net.root and is_hybrid(net, sibling >> 1):
        return NONE
    node.below[0], node.below[1] = edge, NONE
    return join(net, 2 * tail, sibling)


cdef int detach_head(Net* net, int edge) noexcept nogil:
    return join(net, edge ^ 1, net.nodes[edge >> 1].below[0])


cdef void attach_tail(Net* net, int edge, int target) noexcept nogil:
    cdef int tail = tail_of(net, edge)
    net.nodes[tail].below[1] = target
    split(net, 2 * tail, target)
    unsettle(net, edge >> 1)


cdef void attach_head(Net* net, int edge, int target) noexcept nogil:
    net.nodes[edge >> 1].below[0] = target
    split(net, edge ^ 1, target)


cdef bint delete_edge(Net* net, int edge) noexcept nogil:
    cdef int tail, head
    while edge != NONE:
        tail, head = tail_of(net, edge), edge >> 1
        if net.nodes[head].backbone[edge & 1]:
            return False
        if detach_head(net, edge) == NONE or detach_tail(net, edge) == NONE:
            return False
        drop_node(net, max(tail, head))
        drop_node(net, min(tail, head))
        edge = parallel_edge(net)
    return True


cdef int parallel_edge(const Net* net) noexcept nogil:
    cdef int node
    for node in range(net.leaves, net.size):
        if is_hybrid(net, node) and net.nodes[node].parent[0] == net.nodes[node].parent[1]:
            return 2 * node + net.nodes[node].backbone[0]
    return NONE


cdef int join(Net* net, int upper, int lower) noexcept nogil:
    """Stretches `lower` over `upper`, which frees the node between them."""
    cdef Node* between = &net.nodes[upper >> 1]
    cdef Node* child = &net.nodes[lower >> 1]
    if between.backbone[upper & 1] != child.backbone[lower & 1]:
        return NONE
    child.apart[lower & 1] *= between.apart[upper & 1]
    hang(net, lower, between.parent[upper & 1], upper)
    return lower


cdef void split(Net* net, int upper, int lower) noexcept nogil:
    """Puts the free edge `upper` in the place of the top half of `lower`."""
    cdef Node* between = &net.nodes[upper >> 1]
    cdef Node* child = &net.nodes[lower >> 1]
    cdef int parent = child.parent[lower & 1]
    child.parent[lower & 1] = upper >> 1
    child.apart[lower & 1] = between.apart[upper & 1] = sqrt(child.apart[lower & 1])
    between.backbone[upper & 1] = child.backbone[lower & 1]
    hang(net, upper, parent, lower)
    unsettle(net, lower >> 1)


cdef void hang(Net* net, int edge, int parent, int replaced) noexcept nogil:
    net.nodes[edge >> 1].parent[edge & 1] = parent
    if parent == NONE:
        net.root = edge >> 1
    else:
        net.nodes[parent].below[net.nodes[parent].below[0] != replaced] = edge
        unsettle(net, parent)
    unsettle(net, edge >> 1)


cdef void unsettle(Net* net, int number) noexcept nogil:
    cdef Node* node = &net.nodes[number]
    cdef int side
    node.settled = 0
    for side in range(2):
        if node.parent[side] != NONE:
            net.nodes[node.parent[side]].settled = 0
        if node.below[side] != NONE:
            net.nodes[node.below[side] >> 1].settled = 0


cdef void drop_node(Net* net, int free) noexcept nogil:
    """Fills the gap with the last node, so that numbers stay dense."""
    cdef int side, edge, last = net.size - 1
    cdef Node* node = &net.nodes[free]
    cdef int* below
    net.size -= 1
    if free == last:
        return
    node[0] = net.nodes[last]
    if net.root == last:
        net.root = free
    for side in range(2):
        if node.parent[side] != NONE:
            below = net.nodes[node.parent[side]].below
            below[below[0] != 2 * last + side] = 2 * free + side
        edge = node.below[side]
        if edge != NONE:
            net.nodes[edge >> 1].parent[edge & 1] = free
