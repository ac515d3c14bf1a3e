"""phylonet-py draw: a figure of a network, or the network in another program's dialect."""

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from phylonet_py.cli.figure_options import add_figure_options, figure_files, figure_style
from phylonet_py.cli.options import names
from phylonet_py.errors import InputError, notes

if TYPE_CHECKING:
    from phylonet_py.model.network import Network


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)

    from phylonet_py.drawing.exports import export
    from phylonet_py.drawing.figures import render
    from phylonet_py.drawing.network_figure import draw, picture_format
    from phylonet_py.drawing.style import FigureStyle
    from phylonet_py.formats.files import refuse_overwriting, write_atomically

    network = _chosen_network(options.file, options.number)
    style = replace(figure_style(options), outgroup=options.outgroup)
    if options.out:
        refuse_overwriting([options.out], [options.file, *figure_files(options)])
    if options.export:
        if style != FigureStyle():
            raise InputError("--export writes no figure, so it takes none of the figure's options.")
        content = f"{export(network, options.export)}\n".encode()
    else:
        file_format = picture_format(options.out) if options.out else "svg"
        content = render(draw(network, style=style, lengths=options.lengths), file_format)
    if options.out:
        write_atomically(options.out, content)
    else:
        sys.stdout.buffer.write(content)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="phylonet-py draw",
        description="Draws a network: the major tree as a backbone, minor edges as arrows.",
    )
    parser.add_argument("file", help="Rich Newick, NEXUS or the saved output of PhyloNet")
    parser.add_argument(
        "-o", "--out", metavar="FILE", help="a .svg, .pdf or .png file (default: standard output)"
    )
    parser.add_argument(
        "-n", "--number", type=int, metavar="N", help="which network of the file (default: 1)"
    )
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--lengths", action="store_true", help="print lengths under the edges")
    kind.add_argument(
        "--export",
        choices=("ape", "dendroscope", "icytree", "phylonetworks"),
        type=str.lower,
        help="write Newick for that program in place of a figure",
    )
    add_figure_options(parser).add_argument(
        "--outgroup", type=names, default=(), metavar="A,B", help="draw these at the bottom"
    )
    return parser


def _chosen_network(path: str, number: int | None) -> "Network":
    from phylonet_py.formats.tree_files import read_networks

    networks = read_networks(path)
    if number is None:
        if len(networks) > 1:
            notes.info("taking the first of %d networks; choose with --number", len(networks))
        return networks[0]
    if not 1 <= number <= len(networks):
        raise InputError(f"--number must be from 1 to {len(networks)} for '{path}'.")
    return networks[number - 1]
