"""Options that more than one sub-command takes."""

import argparse
import math
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phylonet_py.data.preparation import Preparation

# Each is a module of this package with `run(arguments) -> int`. Anything else is a NEXUS file.
SUBCOMMANDS: tuple[str, ...] = ("infer", "compare", "draw", "crosscheck")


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
    parser.add_argument(
        "--outgroup", type=names, default=(), metavar="A,B", help="root the gene trees on these"
    )
    parser.add_argument(
        "--ranked-outgroup",
        action="store_true",
        help="the outgroups need be no clade: each tree is rooted on the first that it holds",
    )
    parser.add_argument(
        "--root-on",
        metavar="SPECIES_TREE",
        help="root each gene tree for the fewest deep coalescences on the tree in this file",
    )
    parser.add_argument(
        "--as-rooted", action="store_true", help="take the gene trees as rooted where written"
    )
    parser.add_argument(
        "--support-value",
        metavar="WHICH",
        help="which number of a label such as 88.1/95 is the support: first, last or its position",
    )
    parser.add_argument(
        "--normalize-alleles",
        action=argparse.BooleanOptionalAction,
        help="give each locus weight 1 per species triple, however many alleles it has",
    )


def add_method_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--method",
        choices=("refined", "pseudo"),
        help="'pseudo' takes the highest pseudo-likelihood, as PhyloNet does; 'refined' is more "
        f"often right (default: {default})",
    )


def add_search_options(parser: argparse.ArgumentParser, method: str) -> None:
    add_method_option(parser, method)
    parser.add_argument(
        "--search",
        choices=("default", "paper"),
        help="'paper' is the slower annealing of Yu and Nakhleh (2015)",
    )
    add_time_limit(parser)


def add_time_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=non_negative,
        metavar="SECONDS",
        help="stop then, write the best networks so far and exit with status 3",
    )


def script_preparation(options: argparse.Namespace) -> "Preparation":
    from phylonet_py.data.preparation import Preparation
    from phylonet_py.data.rootedness import AS_ROOTED_VARIABLE
    from phylonet_py.formats.tree_files import read_networks

    by_variable = os.environ.get(AS_ROOTED_VARIABLE, "0") not in ("", "0")
    return Preparation(
        outgroup=options.outgroup,
        ranked_outgroup=options.ranked_outgroup,
        root_on=read_networks(options.root_on)[0] if options.root_on else None,
        as_rooted=options.as_rooted or (by_variable and not (options.outgroup or options.root_on)),
        normalize_alleles=bool(options.normalize_alleles),
    )
