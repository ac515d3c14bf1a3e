"""Exact comparison of topologies."""

from collections import defaultdict
from collections.abc import Iterator

from phylonet_py.model.graph import Graph


def match_nodes(first: Graph, second: Graph) -> list[int] | None:
    """For each node of `first` its twin in `second`, or None if they are not isomorphic."""
    shapes: dict[object, int] = {}
    ours, theirs = _shapes(first, shapes), _shapes(second, shapes)
    if sorted(ours) != sorted(theirs):
        return None
    by_shape = defaultdict(list)
    for node, shape in enumerate(theirs):
        by_shape[shape].append(node)

    # Children first, so that a choice is checked at once. Only nodes of one shape can be swapped.
    twin = [-1] * len(ours)
    taken: set[int] = set()

    def choices(node: int) -> Iterator[int]:
        children = sorted(twin[edge.child] for edge in first.edges_below[node])
        for other in by_shape[ours[node]]:
            if other not in taken and children == sorted(
                edge.child for edge in second.edges_below[other]
            ):
                twin[node] = other
                taken.add(other)
                yield other
                taken.remove(other)

    pending = [choices(len(ours) - 1)]
    while pending:
        if next(pending[-1], None) is None:
            pending.pop()
        elif len(pending) == len(ours):
            return twin
        else:
            pending.append(choices(len(ours) - 1 - len(pending)))
    return None


def _shapes(network: Graph, shapes: dict[object, int]) -> list[int]:
    """Numbers each node by the tree that unfolds below it."""
    numbers = [0] * len(network.labels)
    for node in reversed(range(len(numbers))):
        children = tuple(sorted(numbers[edge.child] for edge in network.edges_below[node]))
        shape = (children or network.labels[node], len(network.edges_above[node]))
        numbers[node] = shapes.setdefault(shape, len(shapes))
    return numbers
