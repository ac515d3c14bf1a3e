"""The options of every sub-command that draws networks."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phylonet_py.drawing.style import FigureStyle


def add_figure_options(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("figures")
    group.add_argument("--labels", metavar="FILE", help="two columns: a tip, and its printed name")
    group.add_argument("--italic", action="store_true", help="print species names in italics")
    group.add_argument("--tip-order", metavar="FILE", help="one tip a line, from the top")
    group.add_argument(
        "--triangles",
        metavar="FILE",
        help="two columns: a tip, and the name of its clade, which is drawn as a triangle",
    )
    group.add_argument(
        "--width", type=float, metavar="MM", help="the width, such as 85 for a journal's column"
    )
    return group


def figure_files(options: argparse.Namespace) -> list[str]:
    """The input files among the options."""
    return [path for path in (options.labels, options.tip_order, options.triangles) if path]


def figure_style(options: argparse.Namespace) -> "FigureStyle":
    """Reads the options' files. The outgroup is for the sub-command to add."""
    from phylonet_py.drawing.style import FigureStyle
    from phylonet_py.formats.tip_tables import read_tip_list, read_tip_names

    triangles: dict[str, list[str]] = {}
    for tip, clade in (read_tip_names(options.triangles) if options.triangles else {}).items():
        triangles.setdefault(clade, []).append(tip)
    return FigureStyle(
        labels=read_tip_names(options.labels) if options.labels else {},
        italic=options.italic,
        tip_order=read_tip_list(options.tip_order) if options.tip_order else (),
        triangles=triangles,
        width=options.width,
    )
