"""Where the nodes of a network go: the major tree as a cladogram, minor edges across it."""

from bisect import bisect
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from phylonet_py.drawing.style import FigureStyle
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.clades import major_clades

TRIANGLE_ROWS = 1.6
_TRIANGLE_COLUMNS = 2
# Node positions that may be computed while untangling, so that any network is laid out in seconds.
_EFFORT = 2_000_000
# What a row of an arrow's length costs, in crossings.
_COST_OF_A_ROW = 0.1


class Layout(NamedTuple):
    """Per node a column, from 0 at the root to the leaves, and a row, from 0 at the top."""

    columns: Floats
    rows: Floats
    backbone: list[Edge]  # the major edges, but for those inside triangles
    arrows: list[Edge]
    triangles: dict[int, str]  # the name of the clade, by the node at the triangle's point
    tips: tuple[str, ...]  # every taxon, from the top


def lay_out(network: Network, style: FigureStyle) -> Layout:
    """Every edge points right. A lineage that leaves only by minor edges gets a row of its own."""
    major = [edge for edge in network.edges if edge is network.major_edge(edge.child)]
    arrows = [edge for edge in network.edges if edge is not network.major_edge(edge.child)]
    children: list[list[int]] = [[] for _ in network.labels]
    for edge in sorted(major, key=lambda edge: -len(network.taxa_below[edge.child])):
        children[edge.parent].append(edge.child)
    settled = _order_forks(children, major_clades(network), style)
    triangles = _triangles(network, children, style)
    shown = [[] if node in triangles else below for node, below in enumerate(children)]
    visible = set(_preorder(shown, 0))
    backbone = [edge for edge in major if edge.child in visible]
    columns = _columns(network, arrows, triangles, None)
    layout = Layout(columns, _rows(shown, triangles), backbone, arrows, triangles, ())
    rows = _untangled(layout, shown, settled)
    tips = tuple(network.labels[n] for n in _preorder(children, 0) if not network.edges_below[n])
    return layout._replace(columns=_columns(network, arrows, triangles, rows), rows=rows, tips=tips)


def tip_order(network: Network, style: FigureStyle | None = None) -> tuple[str, ...]:
    """The taxa from the top of the network's figure, for the `tip_order` of other figures."""
    return lay_out(network, (style or FigureStyle()).for_taxa(network.taxa)).tips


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


def _order_forks(
    children: list[list[int]], clades: list[frozenset[str]], style: FigureStyle
) -> set[int]:
    """Sorts the children of the forks on which the style has a say, and returns those forks."""
    rank = {tip: place for place, tip in enumerate(style.tip_order)}

    def lateness(first: int, second: int) -> float:
        """Positive if more pairs of tips are in order with `first` below `second`."""
        pair = clades[first], clades[second]
        upper, lower = (sorted(rank[tip] for tip in clade if tip in rank) for clade in pair)
        inverted = sum(bisect(lower, place) for place in upper)
        outside = [len(clade.intersection(style.outgroup)) / (len(clade) or 1) for clade in pair]
        return 2 * inverted - len(upper) * len(lower) or outside[0] - outside[1]

    def place(child: int, fork: list[int]) -> float:
        return float(sum(np.sign(lateness(child, other)) for other in fork if other != child))

    settled = set()
    for node, fork in enumerate(children if rank or style.outgroup else ()):
        places = {child: place(child, fork) for child in fork}
        if any(places.values()):
            fork.sort(key=places.__getitem__)
            settled.add(node)
    return settled


def _triangles(network: Network, children: list[list[int]], style: FigureStyle) -> dict[int, str]:
    """The largest subtrees that hold the tips of one named clade only, and no end of an arrow."""
    group_of = {tip: name for name, tips in style.triangles.items() for tip in tips}
    groups: list[str | None] = [None] * len(children)
    for node in reversed(range(len(children))):
        below = {groups[child] for child in children[node]}
        if len(network.edges_above[node]) > 1 or len(network.edges_below[node]) > len(
            children[node]
        ):
            continue
        if len(below) <= 1:
            groups[node] = below.pop() if below else group_of.get(network.labels[node])
    return {
        node: name
        for node, name in enumerate(groups)
        if name is not None
        and len(network.taxa_below[node]) > 1
        and (not node or groups[network.major_edge(node).parent] is None)
    }


def _columns(
    network: Network, arrows: list[Edge], triangles: Collection[int], rows: Floats | None
) -> Floats:
    """With `rows`, arrows that pass the same rows start in different columns."""
    heights = [0] * len(network.labels)
    heads: dict[int, list[int]] = {}
    for edge in arrows:
        heads.setdefault(edge.parent, []).append(edge.child)
    taken: list[tuple[int, float, float]] = []
    for node in reversed(range(len(heights))):
        heights[node] = max((heights[e.child] + 1 for e in network.edges_below[node]), default=0)
        if node in triangles:
            heights[node] = _TRIANGLE_COLUMNS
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


def _rows(children: list[list[int]], triangles: Collection[int]) -> Floats:
    rows, filled = [0.0] * len(children), 0.0
    for tip in (node for node in _preorder(children, 0) if not children[node]):
        height = TRIANGLE_ROWS if tip in triangles else 1
        rows[tip] = filled + (height - 1) / 2
        filled += height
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


def _untangled(layout: Layout, children: list[list[int]], settled: set[int]) -> Floats:
    """Turns an unsettled fork, or all those in a subtree, for as long as that helps the arrows."""
    tail, head = _ends(layout.arrows)

    def cost(rows: Floats) -> float:
        span = float(np.abs(rows[tail] - rows[head]).sum())
        return crossings(layout._replace(rows=rows)) + _COST_OF_A_ROW * span

    involved = {*tail.tolist(), *head.tolist()}
    for node in reversed(range(len(children))):
        if involved.intersection(children[node]):
            involved.add(node)
    forks = [node for node in sorted(involved) if len(children[node]) > 1]
    groups = (group for node in forks for group in ([node], _preorder(children, node)))
    free = ([n for n in group if len(children[n]) > 1 and n not in settled] for group in groups)
    turns = [turn for turn in free if turn]
    best, least, failures = layout.rows, cost(layout.rows), 0
    for attempt in range(_EFFORT // len(children)):
        if failures == len(turns):
            break
        turn = turns[attempt % len(turns)]
        for node in turn:
            children[node].reverse()
        rows = _rows(children, layout.triangles)
        if (value := cost(rows)) < least - 1e-9:
            best, least, failures = rows, value, 0
        else:
            failures += 1
            for node in turn:
                children[node].reverse()
    return best
