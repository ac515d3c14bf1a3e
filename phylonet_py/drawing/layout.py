"""Where the nodes of a network go: the major tree as a cladogram, minor edges across it."""

from typing import NamedTuple

import numpy as np

from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.network import Edge, Network

# Node positions that may be computed while untangling, so that any network is laid out in seconds.
_EFFORT = 2_000_000
# What a row of an arrow's length costs, in crossings.
_COST_OF_A_ROW = 0.1


class Layout(NamedTuple):
    """Per node a column, from 0 at the root to the leaves, and a row, from 0 at the top."""

    columns: Floats
    rows: Floats
    backbone: list[Edge]
    arrows: list[Edge]


def lay_out(network: Network) -> Layout:
    """Every edge points right. A lineage that leaves only by minor edges gets a row of its own."""
    backbone = [edge for edge in network.edges if edge is network.major_edge(edge.child)]
    arrows = [edge for edge in network.edges if edge is not network.major_edge(edge.child)]
    children: list[list[int]] = [[] for _ in network.labels]
    for edge in sorted(backbone, key=lambda edge: -len(network.taxa_below[edge.child])):
        children[edge.parent].append(edge.child)
    layout = Layout(_columns(network, arrows, None), _rows(children), backbone, arrows)
    rows = _untangled(layout, children)
    return Layout(_columns(network, arrows, rows), rows, backbone, arrows)


def crossings(layout: Layout) -> int:
    """How often an arrow crosses a horizontal line of the backbone."""
    columns, rows = layout.columns, layout.rows
    tail, head = (ends[:, None] for ends in _ends(layout.arrows))
    parent, child = _ends(layout.backbone)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (rows[child] - rows[tail]) / (rows[head] - rows[tail])
        column = columns[tail] + share * (columns[head] - columns[tail])
    hit = (share > 0) & (share < 1) & (column >= columns[parent]) & (column <= columns[child])
    return int(np.count_nonzero(hit))


def _ends(edges: list[Edge]) -> Ints:
    return np.array([edge[:2] for edge in edges], dtype=np.intp).reshape(-1, 2).T


def _columns(network: Network, arrows: list[Edge], rows: Floats | None) -> Floats:
    """With `rows`, arrows that pass the same rows start in different columns."""
    heights = [0] * len(network.labels)
    heads: dict[int, list[int]] = {}
    for edge in arrows:
        heads.setdefault(edge.parent, []).append(edge.child)
    taken: list[tuple[int, float, float]] = []
    for node in reversed(range(len(heights))):
        heights[node] = max((heights[e.child] + 1 for e in network.edges_below[node]), default=0)
        if rows is not None and node in heads:
            ends = rows[[node, *heads[node]]]
            busy = {height for height, top, low in taken if top <= max(ends) and min(ends) <= low}
            while heights[node] in busy:
                heights[node] += 1
            taken.append((heights[node], min(ends), max(ends)))
    # A hybrid node moves up to its parents, which keeps its arrow steep and short.
    for node in network.hybrids:
        if network.edges_below[node]:
            heights[node] = min(heights[edge.parent] for edge in network.edges_above[node]) - 1
    return heights[0] - np.array(heights, dtype=np.float64)


def _rows(children: list[list[int]]) -> Floats:
    rows = [0.0] * len(children)
    for row, tip in enumerate(node for node in _preorder(children, 0) if not children[node]):
        rows[tip] = row
    for node in reversed(range(len(children))):
        if below := children[node]:
            rows[node] = (rows[below[0]] + rows[below[-1]]) / 2
    return np.array(rows)


def _preorder(children: list[list[int]], top: int) -> list[int]:
    order, pending = [], [top]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    return order


def _untangled(layout: Layout, children: list[list[int]]) -> Floats:
    """Turns one fork, or mirrors a whole subtree, for as long as that helps the arrows."""
    tail, head = _ends(layout.arrows)

    def cost(rows: Floats) -> float:
        span = float(np.abs(rows[tail] - rows[head]).sum())
        return crossings(layout._replace(rows=rows)) + _COST_OF_A_ROW * span

    involved = {*tail.tolist(), *head.tolist()}
    for node in reversed(range(len(children))):
        if involved.intersection(children[node]):
            involved.add(node)
    forks = [node for node in sorted(involved) if len(children[node]) > 1]
    turns = [turn for node in forks for turn in ([node], _preorder(children, node))]
    best, least, failures = layout.rows, cost(layout.rows), 0
    for attempt in range(_EFFORT // len(children)):
        if failures == len(turns):
            break
        turn = turns[attempt % len(turns)]
        for node in turn:
            children[node].reverse()
        rows = _rows(children)
        if (value := cost(rows)) < least - 1e-9:
            best, least, failures = rows, value, 0
        else:
            failures += 1
            for node in turn:
                children[node].reverse()
    return best
