"""Rich Newick as PhyloNet writes it."""

import re
from collections.abc import Callable

from phylonet_py.model.graph import Edge, Graph
from phylonet_py.model.numbers import java_double

_PLAIN_NAME = re.compile(r"[\w.|/+?\\-]*")


def quote(name: str) -> str:
    """The name, in quotes if a reader could otherwise take it apart."""
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def write_network(network: Graph, numbers: bool = True, inner_labels: bool = True) -> str:
    """The leftmost occurrence of a hybrid carries its children."""
    return spell_network(network, _fields if numbers else lambda edge: "", inner_labels)


def spell_network(
    network: Graph, fields: Callable[[Edge], str], inner_labels: bool, on_major: bool = False
) -> str:
    """`fields` spells what follows a node. If `on_major`, major edges carry hybrids' children."""
    tags: dict[int, str] = {}
    parts = []
    pending: list[Edge | str] = [";", Edge(-1, 0)]
    while pending:
        edge = pending.pop()
        if isinstance(edge, str):
            parts.append(edge)
            continue
        node = edge.child
        below = network.edges_below[node]
        carries = edge is network.major_edge(node) if on_major and node else node not in tags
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


def _fields(edge: Edge) -> str:
    values = (edge.length, edge.support, edge.gamma)
    return "".join(":" if v is None else f":{java_double(v)}" for v in values).rstrip(":")
