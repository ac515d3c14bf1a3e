"""Places for labels where no line crosses them and no other label touches them."""

import numpy as np

from phylonet_py.drawing.shapes import GAP, Font, Label, Scene
from phylonet_py.model.arrays import Floats

_CLEARANCE = 0.9
_STEP = 3.0
_MOST_STEPS = 40
# The points of an arrow at which its label is tried, the middle first.
_LABEL_POINTS = sorted(range(3, 38), key=lambda point: abs(point - 20))


class Placer:
    """Adds labels to a scene whose lines are complete, left of the names at `right`."""

    def __init__(self, scene: Scene, right: float) -> None:
        self._scene = scene
        paths = [
            np.vstack([points, points[:1]]) if pen.fill else points for points, pen in scene.lines
        ]
        self._starts = np.concatenate([path[:-1] for path in paths])
        self._ends = np.concatenate([path[1:] for path in paths])
        self._lows = np.minimum(self._starts, self._ends)
        self._highs = np.maximum(self._starts, self._ends)
        left = self._lows[:, 0].min()
        self._taken = np.array([(right, -np.inf, np.inf, np.inf), (-np.inf, -np.inf, left, np.inf)])

    def place(self, text: str, font: Font, middles: Floats) -> bool:
        """Puts the text at the first of these points that has room. False if none has."""
        half = _half_size(text, font)
        reach = half + _CLEARANCE
        lows, highs = (middles - reach)[:, None], (middles + reach)[:, None]
        covers = ((lows < self._taken[:, 2:]) & (self._taken[:, :2] < highs)).all(axis=2)
        # A line misses a box if x, y or the line's own normal separates them.
        near = ((self._lows < highs.max(axis=0)) & (lows.min(axis=0) < self._highs)).all(axis=1)
        normals = (self._ends[near] - self._starts[near])[:, ::-1] * (1, -1)
        distances = np.abs(((middles[:, None] - self._starts[near]) * normals).sum(axis=2))
        crossed = ((lows < self._highs[near]) & (self._lows[near] < highs)).all(axis=2)
        crossed &= distances <= np.abs(normals) @ reach
        free = np.flatnonzero(~np.hstack([covers, crossed]).any(axis=1))
        if len(free):
            x, y = middles[free[0]]
            self._scene.labels.append(Label(text, x - half[0], y, font))
            self._taken = np.vstack([self._taken, self._scene.labels[-1].box])
        return bool(len(free))


def along_branch(text: str, font: Font, left: float, node: Floats, side: int) -> Floats:
    """Points above (side -1) or below (1) the edge from `left` to a node, from the right.

    A text that is longer than the edge juts out on the left.
    """
    half = _half_size(text, font)
    first = node[0] - half[0] - GAP
    last = min(first, left + half[0] + GAP)
    xs = np.linspace(first, last, min(int((first - last) / _STEP) + 2, _MOST_STEPS))
    return np.column_stack([xs, np.full_like(xs, node[1] + side * (half[1] + 1.6))])


def beside_arrow(text: str, font: Font, arrow: Floats) -> Floats:
    """Points at which the text's nearest corner just clears the arrow, or else its marks."""
    normals = np.diff(arrow, axis=0)[_LABEL_POINTS, ::-1] * (1, -1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    touching = (np.abs(normals) @ _half_size(text, font))[:, None]
    shifts = [side * (touching + gap) * normals for gap in (GAP, 2 * GAP) for side in (1, -1)]
    return np.stack([arrow[_LABEL_POINTS] + shift for shift in shifts], axis=1).reshape(-1, 2)


def _half_size(text: str, font: Font) -> Floats:
    return np.array([font.width(text) / 2, font.size / 2])
