"""One way to number the nodes of a topology."""

from libc.math cimport exp
from libc.stdint cimport uint64_t

from phylonet_py._core.network.net cimport NONE, Node, children_first


cdef void renumber(Net* target, const Net* source, Mover mover, int settled) noexcept nogil:
    children_first(source, mover.order)
    mover.fingerprint(source)
    # The fingerprint leaves a word for each node, which stands for its place in the topology.
    cdef const uint64_t* word = mover.words + source.size
    cdef int* number = mover.distance
    cdef int* stack = mover.near
    cdef int node, child, side, slot, edge, height = 1
    cdef int[2] below
    cdef double apart = exp(-1.0)
    for node in range(source.size):
        number[node] = node if node < source.leaves else NONE
        target.nodes[node] = Node([NONE, NONE], [NONE, NONE], [apart, apart], 0.5, [0, 0], settled)
    target.leaves = target.root = number[source.root] = source.leaves
    target.size = source.leaves + 1
    stack[0] = source.root
    while height:
        height -= 1
        node = stack[height]
        below = source.nodes[node].below
        if below[1] != NONE and word[below[1] >> 1] < word[below[0] >> 1]:
            below[0], below[1] = below[1], below[0]
        for side in range(1 + (below[1] != NONE)):
            edge, child = below[side], below[side] >> 1
            if number[child] == NONE:
                number[child] = target.size
                target.size += 1
                stack[height] = child
                height += 1
            slot = target.nodes[number[child]].parent[0] != NONE
            target.nodes[number[child]].parent[slot] = number[node]
            target.nodes[number[child]].backbone[slot] = source.nodes[child].backbone[edge & 1]
            target.nodes[number[node]].below[side] = 2 * number[child] + slot
