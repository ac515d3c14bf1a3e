"""Options that more than one sub-command takes."""

import argparse
import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phylonet_py.data.rooting import Rooting

# Each is a module of this package with `run(arguments) -> int`. Anything else is a NEXUS file.
SUBCOMMANDS: tuple[str, ...] = ("infer", "draw", "crosscheck")


def names(text: str) -> tuple[str, ...]:
    """Names between commas."""
    from unicodedata import normalize

    found = tuple(filter(None, (name.strip() for name in normalize("NFC", text).split(","))))
    if not found:
        raise argparse.ArgumentTypeError("expected one or more names")
    return found


def non_negative(text: str) -> float:
    if not 0 <= (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a number, zero or more, found {text}")
    return value


def add_gene_tree_options(parser: argparse.ArgumentParser) -> None:
    rooting = parser.add_mutually_exclusive_group()
    rooting.add_argument(
        "--outgroup", type=names, default=(), metavar="A,B", help="root the gene trees on these"
    )
    rooting.add_argument(
        "--root-on",
        metavar="SPECIES_TREE",
        help="root each gene tree for the fewest deep coalescences on the tree in this file",
    )
    rooting.add_argument(
        "--as-rooted", action="store_true", help="take the gene trees as rooted where written"
    )
    parser.add_argument(
        "--support-value",
        choices=("first", "last"),
        default="last",
        help="which number of a label such as 88.1/95 is the support (default: last)",
    )
    parser.add_argument(
        "--normalize-alleles",
        action="store_true",
        help="give each locus weight 1 per species triple, however many alleles it has",
    )


def add_search_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--search",
        choices=("default", "paper"),
        default="default",
        help="'paper' is the slower annealing of Yu and Nakhleh (2015)",
    )
    parser.add_argument(
        "--time-limit",
        type=non_negative,
        metavar="SECONDS",
        help="stop then, write the best networks so far and exit with status 3",
    )


def rooting_from(options: argparse.Namespace) -> "Rooting":
    from phylonet_py.data.rooting import Rooting
    from phylonet_py.formats.tree_files import read_networks

    species_tree = read_networks(options.root_on)[0] if options.root_on else None
    return Rooting(options.outgroup, species_tree, options.as_rooted)
