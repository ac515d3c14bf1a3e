"""What a figure is made of: lines and labels, in points, with y growing downwards."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phylonet_py.drawing.figures import font_properties
from phylonet_py.model.arrays import Floats

GAP = 2.0


class Pen(NamedTuple):
    """With a `fill`, lines are closed. Higher layers cover lower ones."""

    colour: str
    layer: int
    thickness: float = 1.1
    dashes: tuple[float, float] | None = None
    fill: str | None = None
    cap: str = "butt"


class Font(NamedTuple):
    size: float
    colour: str = "black"
    italic: bool = False

    def width(self, text: str) -> float:
        return self.size * _width_in_ems(text, self.italic)


class Line(NamedTuple):
    points: Floats  # [point, x or y]
    pen: Pen


class Label(NamedTuple):
    """`x` is the left end of the text and `y` its middle."""

    text: str
    x: float
    y: float
    font: Font

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        half = self.font.size / 2
        return self.x, self.y - half, self.x + self.font.width(self.text), self.y + half


@dataclass
class Scene:
    lines: list[Line] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def bounds(self) -> Floats:
        """Left, top, right and bottom."""
        boxes = np.reshape([label.box for label in self.labels], (-1, 2))
        points = np.concatenate([boxes, *(line.points for line in self.lines)])
        return np.concatenate([points.min(axis=0), points.max(axis=0)])


@lru_cache(maxsize=10_000)
def _width_in_ems(text: str, italic: bool) -> float:
    from matplotlib.textpath import text_to_path

    # Only ink is measured, so bars make the white at either end count.
    font, measure = font_properties(1, italic), text_to_path.get_text_width_height_descent
    return float(measure(f"|{text}|", font, False)[0] - measure("||", font, False)[0])
