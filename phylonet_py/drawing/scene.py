"""A laid-out network as lines and labels, in points, with no label on another."""

import re
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

import numpy as np

from phylonet_py.drawing.layout import Layout, lay_out
from phylonet_py.model.arrays import Bools, Floats
from phylonet_py.model.network import Edge, Network

NAME_SIZE = 9.0
NUMBER_SIZE = 7.0

_ROW = 15.0
_LEAST_COLUMN = 11.0
_USUAL_WIDTH = 260.0
_USUAL_HEIGHT = 200.0
_GAP = 2.0
_ARROWHEAD = 7.0
# The width of a digit in the figure's font, as a share of its size; no sign used is wider.
_DIGIT = 0.64
_NUMBER = re.compile(r"[\d.]{1,6}(/[\d.]{1,6})*")
_SHARES = np.linspace(0, 1, 41)[:, None]
# The points of an arrow at which its label is tried, the middle first.
_LABEL_POINTS = sorted(range(3, 38), key=lambda point: abs(point - 20))


class Label(NamedTuple):
    """`x` is the left end of the text and `y` its middle; y grows downwards."""

    text: str
    x: float
    y: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of a label of numbers."""
        half = NUMBER_SIZE / 2 + 0.5
        return self.x, self.y - half, self.x + _width(self.text), self.y + half


class Scene(NamedTuple):
    branches: Floats  # [edge, corner, x or y]: down from the parent, then right to the child
    arrows: Floats  # [edge, point along it from tail to head, x or y]
    names: list[Label]
    branch_labels: list[Label]
    arrow_labels: list[Label]


def estimated_length(network: Network, edge: Edge) -> float | None:
    """The edge's length, unless it is the 1.0 that stands in above a single taxon."""
    stands_in = edge.length == 1.0 and len(network.taxa_below[edge.child]) == 1
    return None if stands_in else edge.length


def compose(network: Network, lengths: bool, uncertain: Collection[int]) -> Scene:
    """`uncertain` holds the hybrid nodes whose gamma gets a question mark."""
    layout = lay_out(network)
    above = [_support_text(network, edge) for edge in layout.backbone]
    below = [_length_text(network, edge) if lengths else "" for edge in layout.backbone]
    beside = [_arrow_text(edge, edge.child in uncertain) for edge in layout.arrows]
    column = max(
        _LEAST_COLUMN,
        min(_USUAL_WIDTH / max(layout.columns.max(), 1), 3 * _ROW),
        *(_width(text) + 3 * _GAP for text in above),
        *(_width(text) + 3 * _GAP + _ARROWHEAD for text in below if text),
    )
    row = max(_ROW * (1.4 if any(below) else 1), min(_USUAL_HEIGHT / len(network.taxa), 2 * _ROW))
    # Where the labels of crowded arrows find no room, everything but the text grows.
    for attempt in count():
        points = np.column_stack([layout.columns * column, layout.rows * row]) * 1.15**attempt
        scene = _bare_scene(network, layout, points)
        for edge, upper, lower in zip(layout.backbone, above, below, strict=True):
            x, y = points[edge.child] - (_ARROWHEAD * (edge.child in network.hybrids), 0)
            for text, shift in ((upper, -4.5), (lower, 5.5)):
                if text:
                    scene.branch_labels.append(Label(text, x - _width(text) - _GAP, y + shift))
        if _label_arrows(scene, beside):
            break
    return scene


def _width(text: str) -> float:
    return NUMBER_SIZE * _DIGIT * (len(text) - sum(map(text.count, ". ()")) * 0.38)


def _support_text(network: Network, edge: Edge) -> str:
    if not network.edges_below[edge.child] or len(network.edges_above[edge.child]) > 1:
        return ""
    if edge.support is not None:
        return f"{edge.support:.3g}"
    label = network.labels[edge.child]
    return label if _NUMBER.fullmatch(label) else ""


def _length_text(network: Network, edge: Edge) -> str:
    length = estimated_length(network, edge)
    return "" if length is None else f"{length:.2f}"


def _arrow_text(edge: Edge, uncertain: bool) -> str:
    parts = []
    if edge.gamma is not None:
        digits = ".1g" if 0 < edge.gamma < 0.01 else ".2f"
        parts.append(format(edge.gamma, digits) + "?" * uncertain)
    if edge.support is not None:
        parts.append(f"({edge.support:.3g})")
    return " ".join(parts)


def _bare_scene(network: Network, layout: Layout, points: Floats) -> Scene:
    branches = [
        [points[parent], (points[parent, 0], points[child, 1]), points[child]]
        for parent, child, *_ in layout.backbone
    ]
    stem = [(-_LEAST_COLUMN / 2, points[0, 1]), points[0], points[0]]
    arrows = np.array([_curve(points[edge.parent], points[edge.child]) for edge in layout.arrows])
    names = [
        Label(network.labels[leaf], points[leaf, 0] + 2 * _GAP, points[leaf, 1])
        for leaf in network.leaves
    ]
    return Scene(np.array([*branches, stem]), arrows, names, [], [])


def _curve(tail: Floats, head: Floats) -> Floats:
    """A straight line if it is steep; a flat one bows, or it would hide along a branch."""
    across, down = head - tail
    bow = np.copysign(3.5 * _ROW, down) if abs(down) < 0.3 * across else 0.0
    return np.asarray(tail + _SHARES * (head - tail) + _SHARES * (1 - _SHARES) * (0, bow))


def _label_arrows(scene: Scene, texts: list[str]) -> bool:
    """Puts each text beside its arrow, on as few lines as can be. False if one has no room."""
    names_begin = scene.names[0].x - _GAP
    taken = [(names_begin, -np.inf, np.inf, np.inf), *(label.box for label in scene.branch_labels)]
    lines = np.concatenate([scene.branches[:, :2], scene.branches[:, 1:]])
    line_boxes = np.hstack([lines.min(axis=1), lines.max(axis=1)])
    on_arrows = scene.arrows.reshape(-1, 2)
    for arrow, text in zip(scene.arrows, texts, strict=True):
        if not text:
            continue
        options = _places_beside(arrow, text)
        boxes = np.array([label.box for label in options])
        free = ~_overlaps(boxes, np.array(taken)).any(axis=1)
        if not free.any():
            return False
        cost = _overlaps(boxes, line_boxes).sum(axis=1)
        cost += 2 * _overlaps(boxes, np.hstack([on_arrows, on_arrows])).any(axis=1)
        scene.arrow_labels.append(options[np.argmin(np.where(free, cost, np.inf))])
        taken.append(scene.arrow_labels[-1].box)
    return True


def _places_beside(arrow: Floats, text: str) -> list[Label]:
    """Labels whose nearest corner just clears the arrow, on either side of it."""
    normals = np.diff(arrow, axis=0)[:, ::-1] * (1, -1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    half = np.array([_width(text), NUMBER_SIZE + 1]) / 2
    offsets = normals * (np.abs(normals) @ half + _GAP)[:, None]
    middles = (arrow[point] + side * offsets[point] for point in _LABEL_POINTS for side in (1, -1))
    return [Label(text, x - half[0], y) for x, y in middles]


def _overlaps(boxes: Floats, others: Floats) -> Bools:
    """[box, other]: whether the two come within a point of each other."""
    first, second = boxes[:, None], others[None]
    apart = (first[..., :2] > second[..., 2:] + 1) | (second[..., :2] > first[..., 2:] + 1)
    return np.asarray(~apart.any(axis=2))
