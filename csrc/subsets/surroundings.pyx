"""Confining a climb to the places where candidates differ."""

from phylonet_py._core.network.net cimport NONE, Net, is_hybrid
from phylonet_py._core.network.point cimport Point, point_of

cdef enum:
    SETTLED = 1 << 20  # beyond the radius of any climb


def near_reticulations(Point point not None, int reach, bint and_root):
    """A copy in which only the nodes within `reach` edges of a reticulation are unsettled."""
    cdef Point copy = point_of(&point.net)
    cdef Net* net = &copy.net
    cdef int node, side, parent, step
    for node in range(net.size):
        near = is_hybrid(net, node) or (and_root and node == net.root)
        net.nodes[node].settled = 0 if near else SETTLED
    # Meanwhile `settled` holds minus the distance.
    for step in range(reach):
        for node in range(net.size):
            for side in range(2):
                parent = net.nodes[node].parent[side]
                if parent == NONE:
                    continue
                if net.nodes[node].settled == -step and net.nodes[parent].settled == SETTLED:
                    net.nodes[parent].settled = -step - 1
                if net.nodes[parent].settled == -step and net.nodes[node].settled == SETTLED:
                    net.nodes[node].settled = -step - 1
    for node in range(net.size):
        net.nodes[node].settled = max(net.nodes[node].settled, 0)
    return copy
