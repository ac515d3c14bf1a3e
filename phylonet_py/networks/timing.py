"""Whether the two ends of each minor edge can have lived at the same time."""

from collections import defaultdict

from phylonet_py.model.network import Network
from phylonet_py.networks.clades import minor_edge


def unsampled_donors(network: Network) -> set[int]:
    """The hybrid nodes whose minor edge must leave the sampled lineages before it arrives.

    The donor is then a lineage that is extinct or was not sampled. An edge that can be
    instantaneous ties its two ends to one time, and so constrains the edges with a smaller gamma.
    """
    later = defaultdict(set)
    for edge in network.edges:
        later[edge.parent].add(edge.child)
    found = set()
    minors = [minor_edge(network, node) for node in network.hybrids]
    for edge in sorted(minors, key=lambda edge: -(edge.gamma or 0.0)):
        reached = later[edge.parent] - {edge.child}
        waiting = list(reached)
        while waiting:
            node = waiting.pop()
            new = later[node] - reached - {edge.parent}
            reached |= new
            waiting += new
        if edge.child in reached:
            found.add(edge.child)
        else:
            later[edge.child].add(edge.parent)
    return found
