"""A laid-out network as lines and labels, spaced so that every label has room."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from phylonet_py.drawing import symbols, wording
from phylonet_py.drawing.layout import TRIANGLE_ROWS, lay_out
from phylonet_py.drawing.placing import Placer, along_branch, beside_arrow
from phylonet_py.drawing.shapes import GAP, Font, Label, Line, Scene
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.drawing.symbols import ARROW_FONT, CLADE_FONT, NAME_FONT, NUMBER_FONT
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.marks import Mark, marks_of

_ROW = 15.0
_TIGHT_ROW = 12.0
_COLUMN = 11.0
_TIGHT_COLUMN = 4.0
_USUAL_WIDTH = 260.0
_USUAL_HEIGHT = 200.0
_GROWTH = 1.08
# Attempts to make room for crowded labels within a given width, before the width yields.
_PATIENCE = 15
_ON_ARROWS = {
    Mark.UNDETERMINED_GAMMA,
    Mark.UNDETERMINED_DIRECTION,
    Mark.DOUBTFUL,
    Mark.UNSAMPLED_DONOR,
}


class _Caption(NamedTuple):
    """A text for an edge of the backbone, and the sides that it may take: -1 above, 1 below."""

    edge: Edge
    text: str
    font: Font
    sides: tuple[int, ...]


class Composer:
    """Makes scenes of one network. `node_names` are printed under their nodes' edges."""

    def __init__(
        self, network: Network, style: FigureStyle, lengths: bool, node_names: Mapping[int, str]
    ) -> None:
        self._network, self._style = network, style
        self._layout = layout = lay_out(network, style)
        self._marks: Mapping[int, Collection[Mark]] = defaultdict(frozenset, marks_of(network))
        self._names = self._tip_names()
        captions = []
        for edge in layout.backbone:
            support = wording.support_text(network, edge)
            length = wording.length_text(network, edge) if lengths else ""
            name = wording.printable(node_names.get(edge.child, ""))
            captions += [
                _Caption(edge, support, NUMBER_FONT, (-1,) if lengths else (-1, 1)),
                _Caption(edge, name, CLADE_FONT, (1, -1)),
                _Caption(edge, length, NUMBER_FONT, (1,)),
            ]
        self._captions = [caption for caption in captions if caption.text]
        self._two_sided = lengths

    def compose(self, room: float | None, overhang: bool = False) -> Scene:
        """A scene `room` points wide, or wider if it must be. Without `room`, of a usual size.

        With `overhang`, an edge may be shorter than its labels.
        """
        layout = self._layout
        names = max(label.box[2] for labels in self._names.values() for label in labels)
        row = (_ROW if room is None else _TIGHT_ROW) * (1.4 if self._two_sided else 1)
        row = max(
            row, min(_USUAL_HEIGHT / (layout.rows.max() + 1), 2 * _ROW, (room or math.inf) / 12)
        )
        usual = max(_COLUMN, min(_USUAL_WIDTH / max(layout.columns.max(), 1), 3 * _ROW))
        spans = self._least_spans(row, [] if overhang else self._captions)
        for attempt in count():
            column = usual if room is None else self._column_for(room - names - symbols.STEM, spans)
            xs = self._spread(column, spans) * _GROWTH ** max(attempt - _PATIENCE, 0)
            points = np.column_stack([xs, layout.rows * row])
            scene = self._lines_and_names(points, row)
            crowded = self._add_numbers(scene, points, row)
            if not crowded:
                break
            # First only the crowded edges grow, then all rows, and at last the columns too.
            for edge in crowded if attempt < _PATIENCE else ():
                spans[edge] = max(spans[edge], xs[edge.child] - xs[edge.parent]) + 2 * GAP
            row *= _GROWTH if attempt >= _PATIENCE // 3 else 1
        symbols.add_key(scene, self._marks_shown(), room)
        return scene

    def _tip_names(self) -> dict[int, list[Label]]:
        """By node, the labels at the end of its row, measured from that end."""
        network, layout = self._network, self._layout
        names: dict[int, list[Label]] = {}
        for node in (0, *(edge.child for edge in layout.backbone)):
            runs, x = [], 2 * GAP
            if node in layout.triangles:
                taxa = len(network.taxa_below[node])
                runs = [(wording.triangle_text(layout.triangles[node], taxa, self._style), False)]
            elif not network.edges_below[node]:
                runs = wording.name_runs(network.labels[node], self._style) or [("", False)]
            for text, italic in runs:
                font = NAME_FONT._replace(italic=italic)
                names.setdefault(node, []).append(Label(text, x, 0, font))
                x += font.width(text + " ")
        return names

    def _least_spans(self, row: float, captions: list[_Caption]) -> dict[Edge, float]:
        """How far across each edge must reach to hold its labels or marks."""
        sides: dict[tuple[Edge, int], float] = defaultdict(lambda: GAP)
        for edge, text, font, (side, *_) in captions:
            sides[edge, side] += font.width(text) + GAP
        spans: dict[Edge, float] = defaultdict(float)
        for (edge, _), span in sides.items():
            spans[edge] = max(spans[edge], span)
        for edge in self._layout.arrows:
            drop = row * (self._layout.rows[edge.child] - self._layout.rows[edge.parent])
            spans[edge] = max(symbols.arrow_room(self._marks[edge.child]) ** 2 - drop**2, 0) ** 0.5
        return spans

    def _spread(self, column: float, spans: Mapping[Edge, float]) -> Floats:
        """Each node's x, with columns at least `column` apart and edges at least their span."""
        columns = self._layout.columns.astype(np.intp)
        ending = defaultdict(list)
        for edge, span in spans.items():
            ending[columns[edge.child]].append((columns[edge.parent], span))
        xs = [0.0]
        for place in range(1, columns.max() + 1):
            xs.append(max([xs[-1] + column, *(xs[start] + span for start, span in ending[place])]))
        return np.array(xs)[columns]

    def _column_for(self, room: float, spans: Mapping[Edge, float]) -> float:
        """The widest column at which the tree fits, by bisection."""
        fits, overflows = _TIGHT_COLUMN, max(room, _TIGHT_COLUMN)
        while overflows - fits > 0.01:
            middle = (fits + overflows) / 2
            if self._spread(middle, spans).max() <= room:
                fits = middle
            else:
                overflows = middle
        return fits

    def _lines_and_names(self, points: Floats, row: float) -> Scene:
        layout, right = self._layout, points[:, 0].max()
        scene = Scene(symbols.root(points[0], self._marks[0]))
        for parent, child, *_ in layout.backbone:
            scene.lines += symbols.branch(points[parent], points[child], self._marks[child])
        branches = scene.lines[1:]
        for parent, child, *_ in layout.arrows:
            curve = symbols.curve(points[parent], points[child], row)
            scene.lines += symbols.arrow(curve, self._marks[child], branches)
        for x, y in points[list(layout.triangles)]:
            half = 0.4 * TRIANGLE_ROWS * row
            corners = np.array([(x, y), (right, y - half), (right, y + half)])
            scene.lines.append(Line(corners, symbols.TRIANGLE))
        for node, labels in self._names.items():
            scene.labels += [name._replace(x=right + name.x, y=points[node, 1]) for name in labels]
        return scene

    def _add_numbers(self, scene: Scene, points: Floats, row: float) -> set[Edge]:
        """Returns the edges whose labels found no room."""
        placer, crowded = Placer(scene, points[:, 0].max() + GAP), set()
        for edge, text, font, sides in self._captions:
            left, node = points[edge.parent, 0], points[edge.child]
            places = np.concatenate([along_branch(text, font, left, node, side) for side in sides])
            if not placer.place(text, font, places):
                crowded.add(edge)
        for edge in self._layout.arrows:
            if text := wording.arrow_text(edge, self._marks[edge.child]):
                curve = symbols.curve(points[edge.parent], points[edge.child], row)
                if not placer.place(text, ARROW_FONT, beside_arrow(text, ARROW_FONT, curve)):
                    crowded.add(edge)
        return crowded

    def _marks_shown(self) -> set[Mark]:
        shown = {Mark.UNDETERMINED_ROOT}.intersection(self._marks[0])
        for edges, kinds in (
            (self._layout.backbone, {Mark.IMPOSED}),
            (self._layout.arrows, _ON_ARROWS),
        ):
            shown |= kinds.intersection(mark for edge in edges for mark in self._marks[edge.child])
        return shown
