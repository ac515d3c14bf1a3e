"""The nodes and edges of a network, below everything that reads, writes or edits one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from phylonet_py.errors import InputError, name_list


class Edge(NamedTuple):
    """`length` is in coalescent units; `gamma` is the inheritance probability of a hybrid edge."""

    parent: int
    child: int
    length: float | None = None
    support: float | None = None
    gamma: float | None = None


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Graph:
    """An immutable rooted network.

    Nodes are renumbered so that the root is 0 and parents come before children; a node that no
    edge touches is dropped. `edges` keeps the order given. `labels` has each node's name, or "".
    """

    labels: tuple[str, ...]
    edges: tuple[Edge, ...]

    def __init__(self, labels: Sequence[str], edges: Iterable[Edge]) -> None:
        given = list(edges)
        order = _parents_first(len(labels), given)
        number = {node: place for place, node in enumerate(order)}
        renumbered = (Edge(number[edge[0]], number[edge[1]], *edge[2:]) for edge in given)
        object.__setattr__(self, "labels", tuple(labels[node] for node in order))
        object.__setattr__(self, "edges", tuple(renumbered))
        if "" in self.taxa:
            raise InputError("A leaf has no name.")
        if len(set(self.taxa)) < len(self.taxa):
            repeated = Counter(self.taxa).most_common(1)[0][0]
            raise InputError(f"Duplicate node {repeated}: a network may hold each leaf once.")

    @cached_property
    def edges_below(self) -> tuple[tuple[Edge, ...], ...]:
        """Per node, the edges to its children."""
        return self._edges_by(0)

    @cached_property
    def edges_above(self) -> tuple[tuple[Edge, ...], ...]:
        """Per node, the edges from its parents."""
        return self._edges_by(1)

    @cached_property
    def leaves(self) -> tuple[int, ...]:
        parents = {edge.parent for edge in self.edges}
        return tuple(node for node in range(len(self.labels)) if node not in parents)

    @cached_property
    def taxa(self) -> tuple[str, ...]:
        return tuple(self.labels[leaf] for leaf in self.leaves)

    @cached_property
    def hybrids(self) -> tuple[int, ...]:
        """The nodes with more than one parent."""
        return tuple(node for node, edges in enumerate(self.edges_above) if len(edges) > 1)

    @property
    def reticulations(self) -> int:
        return len(self.edges) - len(self.labels) + 1

    @cached_property
    def taxa_below(self) -> tuple[frozenset[str], ...]:
        """Per node, the taxa that it reaches."""
        below = [frozenset([label]) for label in self.labels]
        for node in reversed(range(len(self.labels))):
            if edges := self.edges_below[node]:
                below[node] = frozenset().union(*(below[edge.child] for edge in edges))
        return tuple(below)

    def describe_edge(self, edge: Edge) -> str:
        """Names an edge in a message, without the quadratic cost of `taxa_below`."""
        reached = {edge.child}
        for node in range(edge.child, len(self.labels)):
            if node in reached:
                reached.update(lower.child for lower in self.edges_below[node])
        names = sorted(self.labels[leaf] for leaf in reached.intersection(self.leaves))
        return f"edge above {name_list(names)}"

    def major_edge(self, node: int) -> Edge:
        """The edge above `node` with the largest gamma; the first one on a tie."""
        return max(self.edges_above[node], key=lambda edge: edge.gamma or 0.0)

    def _edges_by(self, end: int) -> tuple[tuple[Edge, ...], ...]:
        groups: list[list[Edge]] = [[] for _ in self.labels]
        for edge in self.edges:
            groups[edge.child if end else edge.parent].append(edge)
        return tuple(map(tuple, groups))


AnyGraph = TypeVar("AnyGraph", bound=Graph)


def _parents_first(node_count: int, edges: list[Edge]) -> list[int]:
    """A topological order that is the preorder on a tree."""
    if not edges and node_count == 1:
        return [0]
    children: list[list[int]] = [[] for _ in range(node_count)]
    waiting = [0] * node_count
    for parent, child, *_ in reversed(edges):
        if not (0 <= parent < node_count and 0 <= child < node_count):
            raise InputError("An edge names a node that does not exist.")
        children[parent].append(child)
        waiting[child] += 1
    ready = [node for node in range(node_count) if children[node] and not waiting[node]]
    if len(ready) > 1 or not edges:
        raise InputError("A network needs exactly one root.")
    order = []
    while ready:
        order.append(ready.pop())
        for child in children[order[-1]]:
            waiting[child] -= 1
            if not waiting[child]:
                ready.append(child)
    if any(waiting):
        raise InputError("The network has a directed cycle: a node is its own ancestor.")
    return order
