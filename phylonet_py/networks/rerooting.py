"""Moving the root of a network. Reticulation edges keep their direction; no other edge has one."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from phylonet_py.errors import InputError, name_list
from phylonet_py.model.editing import tidied
from phylonet_py.model.network import Edge, Network


def root_edges(network: Network) -> list[Edge]:
    """Where the root could be: the edges that start below no reticulation."""
    free = {0}
    for node, edges in enumerate(network.edges_above):
        if len(edges) == 1 and edges[0].parent in free:
            free.add(node)
    return [edge for edge in network.edges if edge.parent in free]


def rerooted(network: Network, on: Edge) -> Network:
    """With its root in the middle of one of `root_edges`."""
    root, half = len(network.labels), on.length and on.length / 2
    turned, node = set(), on.parent
    while node:
        turned.add(edge := network.edges_above[node][0])
        node = edge.parent
    edges = [on._replace(parent=root, length=half), Edge(root, on.parent, half, on.support)]
    for edge in network.edges:
        if edge != on:
            edges.append(
                edge._replace(parent=edge.child, child=edge.parent) if edge in turned else edge
            )
    moved = Network([*network.labels, ""], edges)
    return tidied(moved, moved.edges, network.taxa)


def has_outgroup(network: Network, outgroup: Collection[str]) -> bool:
    sides = {network.taxa_below[edge.child] for edge in network.edges_below[0]}
    return sides == {frozenset(outgroup), frozenset(network.taxa).difference(outgroup)}


def rooted_on(network: Network, outgroup: Collection[str]) -> Network | None:
    """With those of the outgroup that it holds as one side of the root, if they can be."""
    return next(_rootings(network, frozenset(outgroup).intersection(network.taxa)), None)


def with_outgroup(network: Network, outgroup: Collection[str], role: str) -> Network:
    if (rooted := rooted_on(network, outgroup)) is None:
        raise InputError(
            f"The {role} does not have the outgroup ({name_list(outgroup)}) on one side of its "
            "root, or of any edge that could be the root."
        )
    return rooted


def same_semidirected(first: Network, second: Network) -> bool:
    """Whether the two differ in topology by their roots at most."""
    if sorted(first.taxa) != sorted(second.taxa) or first.reticulations != second.reticulations:
        return False
    # Any edge will do as the common root; its twin must have the same taxa below it.
    edges = sorted(root_edges(first), key=lambda edge: len(first.taxa_below[edge.child]))
    ours, below = rerooted(first, edges[0]), first.taxa_below[edges[0].child]
    sides = {below, *(ours.taxa_below[edge.child] for edge in ours.edges_below[0])}
    by_side = defaultdict(list)
    for edge in root_edges(second):
        by_side[second.taxa_below[edge.child]].append(edge)
    return any(ours.same_topology(rerooted(second, e)) for side in sides for e in by_side[side])


def _rootings(network: Network, outgroup: frozenset[str]) -> Iterator[Network]:
    if has_outgroup(network, outgroup):
        yield network
    sides = outgroup, frozenset(network.taxa) - outgroup
    for edge in root_edges(network):
        possible = network.taxa_below[edge.child] in sides
        if possible and has_outgroup(rooted := rerooted(network, edge), outgroup):
            yield rooted
