"""New networks made from old ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from phylonet_py.errors import InputError
from phylonet_py.model.graph import AnyGraph, Edge


def tidied(network: AnyGraph, edges: Iterable[Edge], taxa: Collection[str]) -> AnyGraph:
    """What some edges of a network leave on `taxa`, without one-child nodes or parallel edges.

    Lengths add up along a suppressed path.
    """
    labels, wanted = network.labels, set(taxa)
    below: dict[int, list[Edge]] = defaultdict(list)
    for edge in edges:
        below[edge.parent].append(edge)
    parents = set(below)
    above: dict[int, int] = defaultdict(int)
    for edge in (edge for group in below.values() for edge in group):
        above[edge.child] += 1

    changed = True
    while changed:
        changed = False
        for node in sorted(below, reverse=True):
            kept: dict[int, Edge] = {}
            for edge in below[node]:
                while above[edge.child] == 1 and len(below.get(edge.child, ())) == 1:
                    edge = _joined(edge, below.pop(edge.child)[0])
                is_leaf = edge.child not in parents and labels[edge.child] in wanted
                if not is_leaf and not below.get(edge.child):
                    continue
                if edge.child in kept:
                    edge = _merged(kept[edge.child], edge)
                    above[edge.child] -= 1
                    changed = True
                kept[edge.child] = edge
            below[node] = list(kept.values())

    root = 0
    while len(below.get(root, ())) == 1:
        root = below.pop(root)[0].child
    left = [
        edge if above[edge.child] > 1 else edge._replace(gamma=None)
        for node in sorted(below)
        for edge in below[node]
    ]
    return type(network)(labels if left else [labels[root]], left)


def restricted(network: AnyGraph, taxa: Collection[str]) -> AnyGraph:
    """The network on those of its taxa that are in `taxa`."""
    return tidied(network, network.edges, set(taxa).intersection(network.taxa))


def resolved(network: AnyGraph) -> AnyGraph:
    """The same model with at most two children a node, and one under each reticulation.

    New edges have length 0 and come after the old ones, which keep their places in `edges`.
    """
    labels = list(network.labels)
    edges = list(network.edges)
    places: dict[int, list[int]] = defaultdict(list)
    for place, edge in enumerate(edges):
        places[edge.parent].append(place)
    if any(len(above) > 2 for above in network.edges_above):
        raise InputError("A reticulation has more than two parents.")
    for leaf in set(network.leaves).intersection(network.hybrids):
        edges.append(Edge(leaf, len(labels), 0.0))
        labels.append(labels[leaf])
        labels[leaf] = ""
    for node, children in places.items():
        room = 1 if len(network.edges_above[node]) == 2 else 2
        for left, place in zip(range(len(children), 0, -1), children, strict=True):
            if left > room == 1:
                edges.append(Edge(node, len(labels), 0.0))
                node, room = len(labels), 2
                labels.append("")
            edges[place] = edges[place]._replace(parent=node)
            room -= 1
    return type(network)(labels, edges)


def _joined(upper: Edge, lower: Edge) -> Edge:
    lengths = [length for length in (upper.length, lower.length) if length is not None]
    return lower._replace(parent=upper.parent, length=sum(lengths) if lengths else None)


def _merged(first: Edge, second: Edge) -> Edge:
    major = max(first, second, key=lambda edge: edge.gamma or 0.0)
    if first.gamma is None or second.gamma is None:
        return major
    return major._replace(gamma=first.gamma + second.gamma)
