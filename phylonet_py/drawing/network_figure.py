"""Figures of networks."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from phylonet_py.drawing.figures import ACCENT, PICTURE_FORMATS, house_style, render
from phylonet_py.drawing.scene import NAME_SIZE, NUMBER_SIZE, Scene, compose
from phylonet_py.errors import InputError
from phylonet_py.formats.files import PathLike, write_atomically
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Transform

_MARGIN = 10.0
_POINTS_PER_INCH = 72


def draw(
    network: Network,
    path: PathLike | None = None,
    *,
    lengths: bool = False,
    uncertain: Collection[int] = (),
) -> "Figure":
    """A matplotlib figure of the network, also saved if `path` ends in .svg, .pdf or .png.

    The major tree is the backbone, not to scale, with supports above its edges and, if `lengths`,
    lengths below. Minor edges are arrows, with gamma and, in brackets, support. The gamma of each
    hybrid node in `uncertain` gets a question mark.
    """
    file_format = picture_format(path) if path is not None else ""
    with house_style():
        figure = _paint(compose(network, lengths, uncertain))
    if path is not None:
        write_atomically(path, render(figure, file_format))
    return figure


def picture_format(path: PathLike) -> str:
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix not in PICTURE_FORMATS:
        raise InputError(f"Cannot tell the format of '{path}': end its name in .svg, .pdf or .png.")
    return suffix


def _printable(name: str) -> str:
    """XML has no place for control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def _canvas(scene: Scene) -> tuple["Figure", "Transform"]:
    """A figure that just holds the scene, and the transform from the scene's points."""
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path
    from matplotlib.transforms import Affine2D

    font = FontProperties(size=NAME_SIZE)
    widest = max(
        text_to_path.get_text_width_height_descent(_printable(name.text), font, False)[0]
        for name in scene.names
    )
    boxes = [label.box for label in scene.branch_labels + scene.arrow_labels]
    parts = (scene.branches, scene.arrows, np.array(boxes))
    corners = np.concatenate([part.reshape(-1, 2) for part in parts])
    left, top = corners.min(axis=0) - _MARGIN
    right, bottom = scene.names[0].x + widest + _MARGIN, corners[:, 1].max() + _MARGIN
    figure = Figure(((right - left) / _POINTS_PER_INCH, (bottom - top) / _POINTS_PER_INCH))
    to_inches = Affine2D().translate(-left, -bottom).scale(1, -1).scale(1 / _POINTS_PER_INCH)
    return figure, to_inches + figure.dpi_scale_trans


def _arrowhead(arrow: Floats) -> Floats:
    along = (arrow[-1] - arrow[-3]) / np.linalg.norm(arrow[-1] - arrow[-3])
    across = along[::-1] * (1, -1)
    return np.asarray(arrow[-1] - [along, 6 * along + 2 * across, 6 * along - 2 * across])


def _paint(scene: Scene) -> "Figure":
    from matplotlib.collections import LineCollection, PolyCollection

    figure, transform = _canvas(scene)
    heads = [_arrowhead(arrow) for arrow in scene.arrows]
    for lines in (
        LineCollection(list(scene.branches), color="black", capstyle="projecting", zorder=4),
        # Dashed, to stand out in greyscale.
        LineCollection(list(scene.arrows), color=ACCENT, linestyle=(0, (3, 1.5)), zorder=2),
        PolyCollection(heads, color=ACCENT, zorder=5),
    ):
        lines.set(linewidth=1.1, transform=transform)
        figure.add_artist(lines)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.3, "alpha": 0.85}
    for labels, look in (
        (scene.names, {"size": NAME_SIZE}),
        (scene.branch_labels, {"size": NUMBER_SIZE, "color": "#333333", "bbox": backing}),
        (scene.arrow_labels, {"size": NUMBER_SIZE, "color": ACCENT, "bbox": backing}),
    ):
        for text, x, y in labels:
            figure.text(x, y, _printable(text), transform=transform, va="center_baseline", **look)
    return figure
