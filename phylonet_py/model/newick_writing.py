"""Rich Newick as PhyloNet writes it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from phylonet_py.model.graph import Edge, Graph
from phylonet_py.model.numbers import java_double

_PLAIN_NAME = re.compile(r"[\w.|/+?\\-]*")


def quote(name: str) -> str:
    """The name, in quotes if a reader could otherwise take it apart."""
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def write_network(network: Graph, numbers: bool = True, inner_labels: bool = True) -> str:
    return spell_network(network, _fields if numbers else lambda edge: "", inner_labels)


def spell_network(network: Graph, fields: Callable[[Edge], str], inner_labels: bool) -> str:
    """`fields` spells what follows a node.

    A hybrid's children are written on its major edge, which R's ape takes as the backbone.
    """
    children = _writing_order(network)
    tags: dict[int, str] = {}
    parts = []
    pending: list[Edge | str] = [";", Edge(-1, 0)]
    while pending:
        edge = pending.pop()
        if isinstance(edge, str):
            parts.append(edge)
            continue
        node = edge.child
        below = children[node]
        carries = not node or edge is network.major_edge(node)
        if len(network.edges_above[node]) > 1:
            tags.setdefault(node, f"#H{len(tags) + 1}")
        label = quote(network.labels[node]) if inner_labels or not below else ""
        pending.append(label + tags.get(node, "") + fields(edge))
        if below and carries:
            pending.append(")")
            for child_edge in reversed(below):
                pending += [child_edge, ","]
            pending[-1] = "("
    return "".join(parts)


def _writing_order(network: Graph) -> list[Sequence[Edge]]:
    """Per node, the edges below it. A major edge that ties must come first to be read as major."""
    order: list[Sequence[Edge]] = list(network.edges_below)
    leads: dict[int, list[tuple[Edge, Edge]]] = defaultdict(list)
    for node in network.hybrids:
        major = network.major_edge(node)
        for tied in network.edges_above[node]:
            if tied is not major and tied.gamma == major.gamma:
                first, second = _parting(network, major, tied)
                leads[first.parent].append((first, second))
    for node, pairs in leads.items():
        left, placed = list(order[node]), []
        while left:
            waiting = [id(second) for first, second in pairs if any(first is e for e in left)]
            # Where two hybrids ask for opposite orders, no text can serve both.
            place = next((place for place, e in enumerate(left) if id(e) not in waiting), 0)
            placed.append(left.pop(place))
        order[node] = placed
    return order


def _parting(network: Graph, first: Edge, second: Edge) -> tuple[Edge, Edge]:
    """The sister edges at which the ways down the major tree to these two edges part."""
    while first.parent != second.parent:
        if first.parent > second.parent:
            first = network.major_edge(first.parent)
        else:
            second = network.major_edge(second.parent)
    return first, second


def _fields(edge: Edge) -> str:
    values = (edge.length, edge.support, edge.gamma)
    return "".join(":" if v is None else f":{java_double(v)}" for v in values).rstrip(":")
