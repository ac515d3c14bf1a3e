"""Figures of networks."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from phylonet_py.drawing.figures import PICTURE_FORMATS, font_properties, house_style, render
from phylonet_py.drawing.scene import Composer
from phylonet_py.drawing.shapes import Scene
from phylonet_py.drawing.style import FigureStyle
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.files import PathLike, write_atomically
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import major_clades
from phylonet_py.networks.marks import Mark, marked, marks_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CladeNames = Mapping[frozenset[str], str] | Mapping[tuple[str, ...], str]

_MARGIN = 5.0
_POINTS_PER_INCH = 72
_POINTS_PER_MM = _POINTS_PER_INCH / 25.4
_PAGE_HEIGHT = 230 * _POINTS_PER_MM
# Names of 9, 8 or 7 points. The last leaves numbers above the 5 points that journals ask for.
_SCALES = (1, 8 / 9, 7 / 9)


def draw(
    network: Network,
    path: PathLike | None = None,
    *,
    style: FigureStyle | None = None,
    lengths: bool = False,
    clade_names: CladeNames | None = None,
    uncertain: Collection[int] = (),
) -> "Figure":
    """A matplotlib figure of the network, also saved if `path` ends in .svg, .pdf or .png.

    The major tree is the backbone, not to scale, with supports above its edges and, if `lengths`,
    lengths below. Minor edges are arrows, with gamma and, in brackets, support. `clade_names` are
    printed beside the nodes of those sets of taxa that are clades of the major tree. The network's
    marks are shown, and the gamma of each hybrid node in `uncertain` is marked as undetermined.
    """
    file_format = picture_format(path) if path is not None else ""
    style = (style or FigureStyle()).for_taxa(network.taxa)
    if uncertain:
        marks = marks_of(network)
        added = {node: {*marks.get(node, ()), Mark.UNDETERMINED_GAMMA} for node in uncertain}
        network = marked(network, {**marks, **added})
    with house_style():
        composer = Composer(network, style, lengths, _node_names(network, clade_names or {}))
        figure = _fitted(composer, style.width) if style.width else _paint(composer.compose(None))
    if path is not None:
        write_atomically(path, render(figure, file_format))
    return figure


def picture_format(path: PathLike) -> str:
    suffix = os.path.splitext(path)[1][1:].lower()
    if suffix not in PICTURE_FORMATS:
        raise InputError(f"Cannot tell the format of '{path}': end its name in .svg, .pdf or .png.")
    return suffix


def _node_names(network: Network, clade_names: CladeNames) -> dict[int, str]:
    """A set that is a clade but for a hybrid inside it is shown as a sum, such as C1+C3."""
    clades = major_clades(network)
    names = {frozenset(taxa): name for taxa, name in clade_names.items()}
    found = {}
    for taxa, name in names.items():
        node = max((node for node, clade in enumerate(clades) if taxa <= clade), default=0)
        rest = clades[node] - taxa
        if not rest and len(taxa) > 1:
            found[node] = name
        elif rest and clades[node] not in names and (rest in names or len(rest) == 1):
            found[node] = f"{name}+{names.get(rest, min(rest))}"
    return found


def _fitted(composer: Composer, millimetres: float) -> "Figure":
    """The figure of that width with the largest text that suits a page; else a wider one."""
    for scale, overhang in (*((scale, False) for scale in _SCALES), (_SCALES[-1], True)):
        room = millimetres * _POINTS_PER_MM / scale - 2 * _MARGIN
        scene = composer.compose(room, overhang)
        left, top, right, bottom = scene.bounds()
        fits_page = (bottom - top) * scale <= _PAGE_HEIGHT or scale == _SCALES[-1]
        if right - left <= room + 0.01 and fits_page:
            return _paint(scene, scale, room)
    notes.warning(
        "a figure is %d mm wide, not %g, to keep its text legible; shorter labels or triangles "
        "would make it narrower",
        math.ceil((right - left + 2 * _MARGIN) * scale / _POINTS_PER_MM),
        millimetres,
    )
    return _paint(scene, scale)


def _paint(scene: Scene, scale: float = 1, room: float | None = None) -> "Figure":
    from matplotlib.collections import LineCollection, PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.transforms import Affine2D

    left, top, right, bottom = scene.bounds()
    inch = _POINTS_PER_INCH / scale
    size = (room or right - left) + 2 * _MARGIN, bottom - top + 2 * _MARGIN
    figure = Figure((size[0] / inch, size[1] / inch))
    to_inches = Affine2D().translate(_MARGIN - left, -_MARGIN - bottom).scale(1 / inch, -1 / inch)
    transform = to_inches + figure.dpi_scale_trans
    by_pen = defaultdict(list)
    for points, pen in scene.lines:
        by_pen[pen].append(points)
    for pen, paths in by_pen.items():
        lines = PolyCollection(paths, facecolor=pen.fill) if pen.fill else LineCollection(paths)
        lines.set(edgecolor=pen.colour, linewidth=pen.thickness * scale, zorder=pen.layer)
        lines.set(transform=transform, linestyle=(0, pen.dashes), capstyle=pen.cap)
        figure.add_artist(lines)
    for text, x, y, font in scene.labels:
        properties = font_properties(font.size * scale, font.italic)
        baseline = y + 0.35 * font.size
        figure.text(x, baseline, text, transform=transform, color=font.colour, font=properties)
    return figure
