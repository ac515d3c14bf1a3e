"""A network's nodes in time, counted back from its leaves."""

import math
from collections.abc import Sequence

from phylonet_py.errors import InputError
from phylonet_py.model.network import Edge, Network

# The share of its height by which the paths of an ultrametric network may differ.
_ROUNDED = 1e-3


def node_heights(network: Network) -> list[float]:
    """As in PhyloNet, a node lies as high as its shortest path to a leaf."""
    heights = [0.0] * len(network.labels)
    for node in reversed(range(len(heights))):
        edges = network.edges_below[node]
        heights[node] = min((heights[e.child] + _length(network, e) for e in edges), default=0.0)
        for edge in edges:
            if heights[edge.child] > heights[node] * (1 + 1e-9):
                raise InputError(
                    f"The network is far from ultrametric: its {network.describe_edge(edge)} runs "
                    f"from {heights[node]:g} above the leaves down to {heights[edge.child]:g} "
                    "above them. Gene trees with branch lengths need a network whose lengths are "
                    "times, on the edges above leaves too."
                )
    # Rounding may have left a child a little above its parent.
    for edge in sorted(network.edges):
        heights[edge.child] = min(heights[edge.child], heights[edge.parent])
    return heights


def is_ultrametric(network: Network) -> bool:
    """Whether all paths from a node to the leaves are equally long, but for rounded digits."""
    heights = node_heights(network)
    return all(
        heights[edge.child] + _length(network, edge) - heights[edge.parent] <= _ROUNDED * heights[0]
        for edge in network.edges
    )


def with_heights(network: Network, heights: Sequence[float]) -> Network:
    """Ultrametric lengths, from which `node_heights` gives these heights or a rounding less.

    A node that sat on a coalescence and came back a rounding higher would make it impossible.
    """
    reached = [0.0] * len(heights)
    lengths = {}
    for node in reversed(range(len(heights))):
        for edge in network.edges_below[node]:
            length = max(heights[node] - reached[edge.child], 0.0)
            while length and reached[edge.child] + length > heights[node]:
                length = math.nextafter(length, 0)
            lengths[edge] = length
        sums = (reached[edge.child] + lengths[edge] for edge in network.edges_below[node])
        reached[node] = min(sums, default=0.0)
    return Network(network.labels, [edge._replace(length=lengths[edge]) for edge in network.edges])


def _length(network: Network, edge: Edge) -> float:
    if edge.length is None or not 0 <= edge.length < math.inf:
        needed = "a branch length" + " that is finite and not negative" * (edge.length is not None)
        raise InputError(f"The network's {network.describe_edge(edge)} needs {needed}.")
    return edge.length
