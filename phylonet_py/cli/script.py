"""phylonet-py FILE: runs a PhyloNet file."""

import argparse
import sys

from phylonet_py.cli.options import (
    SUBCOMMANDS,
    add_gene_tree_options,
    add_search_options,
    non_negative,
    script_preparation,
)
from phylonet_py.cli.progress import ProgressDisplay, progress_display
from phylonet_py.version import __version__


class _LineWriter:
    """PhyloNet ends a line when it starts the next. This ends it at once, with the same bytes in
    the end, so that notes and progress bars on a shared stream never land inside a line."""

    def __init__(self, display: ProgressDisplay) -> None:
        self._display = display
        self._ended_early = False

    def __call__(self, text: str) -> None:
        if not text:
            return
        ended_early, self._ended_early = self._ended_early, not text.endswith("\n")
        text = text.removeprefix("\n" * ended_early) + "\n" * self._ended_early
        self._display.close()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="phylonet-py",
        description="Runs a PhyloNet NEXUS file, as `java -jar PhyloNet.jar FILE` does.",
        epilog=f"Other commands, each with its own --help: {', '.join(SUBCOMMANDS)}.",
    )
    parser.add_argument("file", help="a NEXUS file with a PHYLONET block; may be gzipped")
    parser.add_argument(
        "tolerance",
        nargs="?",
        type=non_negative,
        default=0.001,
        help="how far a node's inheritance probabilities may sum from 1 (default: 0.001)",
    )
    parser.add_argument("seed", nargs="?", type=int, help="for commands without -rs")
    add_gene_tree_options(parser)
    add_search_options(parser, "pseudo")
    parser.add_argument("--version", action="version", version=f"phylonet-py {__version__}")
    options = parser.parse_intermixed_args(arguments)

    from phylonet_py.commands.runner import run_script
    from phylonet_py.commands.script import Script
    from phylonet_py.commands.script_options import ScriptOptions
    from phylonet_py.commands.session import Session

    with progress_display() as display:
        session = Session(_LineWriter(display), display, options.time_limit)
        script_options = ScriptOptions(
            options.tolerance,
            options.seed,
            script_preparation(options),
            options.support_value,
            options.search or "default",
            options.method or "pseudo",
        )
        run_script(
            Script(options.file, script_options),
            session,
            [options.root_on] if options.root_on else [],
        )
    return 0
