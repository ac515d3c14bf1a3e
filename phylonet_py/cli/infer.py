"""phylonet-py infer: from gene trees to a folder of supported, drawn networks."""

import argparse
import shlex
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from phylonet_py.cli.figure_options import add_figure_options, figure_files, figure_style
from phylonet_py.cli.loci_options import add_loci_options, loci_from
from phylonet_py.cli.options import add_search_options, names
from phylonet_py.cli.progress import progress_display
from phylonet_py.errors import InputError, notes

if TYPE_CHECKING:
    from phylonet_py.analysis.results import Analysis

# Options that go, under these names, to `analyze`.
_ANALYSIS = """max_reticulations method bootstrap folds full_likelihood fix_start hybrids seed runs
    max_length search threads resume""".split()  # noqa: SIM905


def run(arguments: list[str]) -> int:
    began, options = time.monotonic(), _parser().parse_intermixed_args(arguments)

    from phylonet_py.formats.files import exclusive_folder
    from phylonet_py.report.folder import earlier_results
    from phylonet_py.report.summary import summary_text

    earlier_results(options.out)  # refuses a file
    with exclusive_folder(options.out):
        analysis = _Job(options, shlex.join(["phylonet-py", "infer", *arguments])).run(began)
    sys.stdout.buffer.write(summary_text(analysis).encode())
    notes.info("seed %d; the results are in %s", analysis.seed, options.out)
    if analysis.stopped:
        raise analysis.stopped
    return 0


class _Job:
    """Checks the folder and reads the input when made."""

    def __init__(self, options: argparse.Namespace, command: str) -> None:
        from phylonet_py.checkpoints.file import Checkpoint
        from phylonet_py.formats.files import refuse_overwriting
        from phylonet_py.report.folder import CHECKPOINT, earlier_results, holds_finished_result

        self.options, self.command = options, command
        self.checkpoint, earlier = Path(options.out, CHECKPOINT), earlier_results(options.out)
        inputs = [
            *options.files,
            options.taxon_map,
            options.root_on,
            options.start,
            *figure_files(options),
        ]
        refuse_overwriting([*earlier, self.checkpoint], filter(None, inputs))
        self.adding = options.resume and self.checkpoint.exists()
        if (earlier or self.checkpoint.exists()) and not (options.force or self.adding):
            go_on = "go on with --resume, " if self.checkpoint.exists() else ""
            raise InputError(
                f"'{options.out}' holds an earlier result: {go_on}replace it with --force, "
                "or choose another --out."
            )
        self.over_finished = self.adding and holds_finished_result(options.out)
        self.loci = loci_from(options, Checkpoint(self.checkpoint, options.resume).job)
        self.style = figure_style(options).for_taxa(self.loci.species)

    def run(self, began: float) -> "Analysis":
        from phylonet_py.analysis.results import AnalysisInterrupted
        from phylonet_py.analysis.workflow import analyze
        from phylonet_py.execution.cluster import dask_executor
        from phylonet_py.formats.tree_files import read_networks

        options, limit = self.options, self.options.time_limit
        start = read_networks(options.start)[0] if options.start else None
        cluster = dask_executor(options.scheduler) if options.scheduler else nullcontext()
        with cluster as executor, progress_display() as display:
            try:
                analysis = analyze(
                    self.loci,
                    start=start,
                    time_limit=limit and max(limit - (time.monotonic() - began), 0),
                    progress=display,
                    executor=executor,
                    checkpoint=self.checkpoint,
                    before_bootstrap=lambda so_far: self._write(so_far, figures=True),
                    **{name: getattr(options, name) for name in _ANALYSIS},
                )
            except AnalysisInterrupted as interrupt:
                analysis = interrupt.analysis
        # A stopped job has no time for figures.
        self._write(analysis, figures=not analysis.stopped)
        return analysis

    def _write(self, analysis: "Analysis", figures: bool) -> None:
        from phylonet_py.report.folder import write_results

        if analysis.stopped and self.over_finished:
            return
        write_results(
            analysis,
            self.options.out,
            report=figures and not self.options.no_report,
            force=True,
            style=self.style,
            command=self.command,
            adding=self.adding,
        )
        self.adding = True


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="phylonet-py infer",
        description="Infers the best network for each number of reticulations up to K, tests how "
        "many the loci support, and writes networks, tables, figures and a report.",
    )
    add = parser.add_argument
    add("-k", "--max-reticulations", type=int, metavar="K", help="(default: 3)")
    add("-o", "--out", default="phylonet-results", metavar="FOLDER", help="(default: %(default)s)")
    add_loci_options(parser)
    add("--bootstrap", type=int, metavar="N", help="replicates (default: none)")
    add("--folds", type=int, metavar="N", help="choose k by cross-validation; 0 chooses none")
    add(
        "--full-likelihood",
        action="store_true",
        help="choose among the networks that are not significantly worse on whole gene trees",
    )
    add("--start", metavar="FILE", help="start the search from the tree or network in this file")
    add("--fix-start", action="store_true", default=None, help="every result displays the start")
    add("--hybrids", type=names, metavar="A,B", help="exactly these species are of hybrid descent")
    add("--runs", type=int, metavar="N", help="of the search (default: 10)")
    add("--seed", type=int, help="fixes the results, whatever the threads (default: drawn)")
    add_search_options(parser, "refined")
    add("--scheduler", metavar="ADDRESS", help="run the tasks on this Dask scheduler")
    add("--no-report", action="store_true", help="skip the figures and report.html")
    again = parser.add_mutually_exclusive_group().add_argument
    again("--force", action="store_true", help="replace an earlier result in the folder")
    again("--resume", action="store_true", help="go on from the folder's checkpoint, if any")
    add_figure_options(parser)
    return parser
