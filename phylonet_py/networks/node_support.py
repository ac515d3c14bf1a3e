"""How often other networks have a node like each of one network's (Yu, Dong, Liu, Nakhleh 2014)."""

from collections import Counter
from collections.abc import Hashable, Sequence

from phylonet_py.model.network import Network
from phylonet_py.networks.displayed import displayed_clusters, require_few_trees


def with_node_support(network: Network, replicates: Sequence[Network], softwired: bool) -> Network:
    """On each edge above an inner node, the share of the replicates that have a matching node.

    Hardwired nodes match if they reach the same taxa. Softwired ones must be of the same kind, tree
    node or reticulation, and have the same clusters across the displayed trees.
    """
    if not replicates:
        return network
    describe = _softwired if softwired else _hardwired
    seen = Counter(node for other in replicates for node in set(describe(other)))
    shares = [seen[node] / len(replicates) for node in describe(network)]
    edges = [
        edge._replace(support=shares[edge.child]) if network.edges_below[edge.child] else edge
        for edge in network.edges
    ]
    return Network(network.labels, edges)


def _hardwired(network: Network) -> Sequence[Hashable]:
    # A reticulation above one taxon is not to be found in every network, as that leaf is.
    return [(taxa, node in network.leaves) for node, taxa in enumerate(network.taxa_below)]


def _softwired(network: Network) -> Sequence[Hashable]:
    require_few_trees(network)
    clusters: list[set[frozenset[str]]] = [set() for _ in network.labels]
    for edges, _ in displayed_clusters(network):
        below = [frozenset[str]()] * len(clusters)
        for leaf in network.leaves:
            below[leaf] = frozenset([network.labels[leaf]])
        for edge in reversed(edges):
            below[edge.parent] |= below[edge.child]
        for found, cluster in zip(clusters, below, strict=True):
            found.add(cluster)
    return [
        (frozenset(filter(None, found)), node in network.hybrids, node in network.leaves)
        for node, found in enumerate(clusters)
    ]
