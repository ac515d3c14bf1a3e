"""How arrows and marks look, in the figure and in its key. None relies on colour."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from phylonet_py.drawing.figures import ACCENT
from phylonet_py.drawing.shapes import GAP, Font, Label, Line, Pen, Scene
from phylonet_py.model.arrays import Floats
from phylonet_py.networks.marks import Mark

NAME_FONT = Font(9.0)
NUMBER_FONT = Font(7.0, "#333333")
ARROW_FONT = Font(7.0, ACCENT)
CLADE_FONT = Font(7.0, "#a33b00", italic=True)

TRIANGLE = Pen("black", layer=1, thickness=0.8, fill="#e4e4e4")
BRANCH = Pen("black", layer=4, cap="projecting")
_IMPOSED = Pen("#a0a0a0", layer=3, thickness=3.2)
_ARROW = Pen(ACCENT, layer=2, dashes=(3, 1.5))
_DOUBTFUL = Pen(ACCENT, layer=2, dashes=(0.8, 2))
_HEAD = Pen(ACCENT, layer=5, fill=ACCENT)
_HOLLOW = Pen(ACCENT, layer=5, thickness=0.9, fill="white")
_OPEN_ROOT = Pen("black", layer=5, thickness=0.9, fill="white")

STEM = 6.0
_HEAD_LENGTH = 6.0
_BOW_IN_ROWS = 4
_SHARES = np.linspace(0, 1, 41)[:, None]
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

_KEY_ROW = 11.0
_LONGEST_KEY = 400.0
_MEANINGS = {
    Mark.UNDETERMINED_GAMMA: "\N{GREEK SMALL LETTER GAMMA} undetermined",
    Mark.UNDETERMINED_DIRECTION: "direction undetermined",
    Mark.DOUBTFUL: "doubtful",
    Mark.UNSAMPLED_DONOR: "unsampled donor",
    Mark.UNDETERMINED_ROOT: "root undetermined",
    Mark.IMPOSED: "imposed by rooting",
}


def curve(tail: Floats, head: Floats, row: float) -> Floats:
    """A straight line if it is steep; a flat one bows, or it would hide along a branch."""
    across, down = head - tail
    bow = (
        np.copysign(min(_BOW_IN_ROWS * row, 1.5 * across), down)
        if abs(down) < 0.3 * across
        else 0.0
    )
    return np.asarray(tail + _SHARES * (head - tail) + _SHARES * (1 - _SHARES) * (0, bow))


def arrow_room(marks: Collection[Mark]) -> float:
    """The least length of an arrow that keeps its marks readable."""
    if Mark.UNSAMPLED_DONOR in marks:
        return 4 * _HEAD_LENGTH
    return _HEAD_LENGTH * (3.5 if {Mark.UNDETERMINED_DIRECTION, Mark.DOUBTFUL} & {*marks} else 2)


def arrow(points: Floats, marks: Collection[Mark], branches: Collection[Line] = ()) -> list[Line]:
    """A circle keeps clear of the `branches`, on which it would look like a junction."""
    doubtful = Mark.DOUBTFUL in marks
    ends = (points, points[::-1]) if Mark.UNDETERMINED_DIRECTION in marks else (points,)
    lines = [Line(points, _DOUBTFUL if doubtful else _ARROW)]
    lines += [Line(_head(end), _HOLLOW if doubtful else _HEAD) for end in ends]
    if Mark.UNSAMPLED_DONOR in marks:
        lines.append(Line(_clear_middle(points, branches) + 2.6 * _CIRCLE, _HOLLOW))
    return lines


def branch(parent: Floats, child: Floats, marks: Collection[Mark]) -> list[Line]:
    """Down from the parent, then right to the child."""
    corners = np.array([parent, (parent[0], child[1]), child])
    if Mark.IMPOSED in marks:
        return [Line(corners[:2], BRANCH), Line(corners[1:], _IMPOSED)]
    return [Line(corners, BRANCH)]


def root(point: Floats, marks: Collection[Mark]) -> list[Line]:
    if Mark.UNDETERMINED_ROOT in marks:
        return [Line(point + 3.8 * _CIRCLE[::6], _OPEN_ROOT)]
    return [Line(np.array([point - (STEM, 0), point]), BRANCH)]


def add_key(scene: Scene, marks: Collection[Mark], room: float | None) -> None:
    """One line under the scene, or more if it is longer than `room`."""
    left, _, right, bottom = scene.bounds()
    room = room or max(right - left, _LONGEST_KEY)
    x, y = left, bottom + 1.2 * _KEY_ROW
    for mark in (mark for mark in Mark if mark in marks):
        narrow = mark in (Mark.UNDETERMINED_GAMMA, Mark.UNDETERMINED_ROOT)
        sample = 7.6 if narrow else 21.0
        width = sample + GAP + NUMBER_FONT.width(_MEANINGS[mark])
        if x > left and x + width > left + room:
            x, y = left, y + _KEY_ROW
        start, end = np.array([x, y]), np.array([x + sample, y])
        if mark is Mark.UNDETERMINED_GAMMA:
            scene.labels.append(Label("?", x + GAP, y, ARROW_FONT))
        elif mark is Mark.UNDETERMINED_ROOT:
            scene.lines += root((start + end) / 2, [mark])
        elif mark is Mark.IMPOSED:
            scene.lines.append(Line(np.array([start, end]), _IMPOSED))
        else:
            scene.lines += arrow(start + _SHARES * (end - start), [mark])
        scene.labels.append(Label(_MEANINGS[mark], x + sample + GAP, y, NUMBER_FONT))
        x += width + 5 * GAP


def _head(points: Floats) -> Floats:
    along = (points[-1] - points[-3]) / np.linalg.norm(points[-1] - points[-3])
    across, base = 2 * along[::-1] * (1, -1), _HEAD_LENGTH * along
    return np.asarray(points[-1] - [along, base + across, base - across])


def _clear_middle(points: Floats, branches: Collection[Line]) -> Floats:
    """A point near the middle of an arrow, as far as need be from level and upright lines."""
    middle = points[[20, 19, 21, 18, 22, 17, 23, 16, 24], None]
    ends = np.reshape([pair for line in branches for pair in pairwise(line.points)], (-1, 2, 2))
    distances = np.abs(middle - middle.clip(ends.min(axis=1), ends.max(axis=1))).max(axis=2)
    return np.asarray(middle[distances.min(axis=1, initial=_HEAD_LENGTH).argmax(), 0])
