"""phylonet-py compare: given trees and networks, fitted to the same gene trees."""

import argparse
import sys

from phylonet_py.cli.loci_options import add_loci_options, loci_from
from phylonet_py.cli.options import add_method_option, add_time_limit

_HEADINGS = "number", "reticulations", "score", "behind", "its SE", "verdict"


def run(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)

    from phylonet_py.analysis.comparing import compare
    from phylonet_py.execution.tasks import Execution
    from phylonet_py.formats.tree_files import read_networks
    from phylonet_py.report.tables import as_grid, as_text

    execution = Execution(options.threads, options.time_limit)
    networks = [network for file in options.networks for network in read_networks(file)]
    loci = loci_from(options, {})
    found = compare(
        loci,
        networks,
        method=options.method or "refined",
        max_length=30.0 if options.max_length is None else options.max_length,
        execution=execution,
    )
    best = min(found, key=lambda each: each.difference)
    rows = [
        [
            *map(
                as_text,
                (
                    number,
                    each.network.reticulations,
                    each.score,
                    each.difference,
                    each.standard_error,
                ),
            ),
            "best" if each is best else "worse" if each.worse else "not significantly worse",
        ]
        for number, each in enumerate(found, 1)
    ]
    lines = [*as_grid(_HEADINGS, rows), ""]
    if not loci.rooted:
        lines.append("The gene trees are unrooted, so the root shown is not determined.")
    lines += [each.network.to_newick() for each in found]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="phylonet-py compare",
        description="Fits given trees and networks, and gives each one's difference from the best "
        "with its standard error, paired by locus.",
    )
    parser.add_argument(
        "--networks",
        action="append",
        required=True,
        metavar="FILE",
        help="trees or networks in Rich Newick, NEXUS or a program's output; may be repeated",
    )
    add_loci_options(parser)
    add_method_option(parser, "refined")
    add_time_limit(parser)
    return parser
