"""phylonet-py infer: from gene trees to a folder of supported, drawn networks."""

import argparse
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from phylonet_py.cli.options import add_gene_tree_options, add_search_options, names, non_negative
from phylonet_py.cli.progress import progress_display
from phylonet_py.errors import InputError, notes

if TYPE_CHECKING:
    from phylonet_py.analysis.workflow import Analysis

# Options that go, under these names, to `read_loci` and to `analyze`.
_READING = (
    "taxon_map taxa outgroup root_on as_rooted collapse normalize_alleles locus_per_file burnin "
    "support_value threads ranked_outgroup species_separator"
)
_ANALYSIS = "bootstrap folds full_likelihood seed runs max_length search threads resume"


def run(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)

    from phylonet_py.report.folder import CHECKPOINT, earlier_results, write_results
    from phylonet_py.report.summary import summary_text

    checkpoint = Path(options.out, CHECKPOINT)
    used = earlier_results(options.out) or checkpoint.exists()
    if used and not options.force and not (options.resume and checkpoint.exists()):
        go_on = "go on with --resume, " if checkpoint.exists() else ""
        raise InputError(
            f"'{options.out}' holds an earlier result: {go_on}replace it with --force, "
            "or choose another --out."
        )
    analysis = _analysis(options, checkpoint)
    # A stopped job has no time for figures.
    report = not (options.no_report or analysis.stopped)
    write_results(analysis, options.out, report=report, force=True)
    sys.stdout.buffer.write(summary_text(analysis).encode())
    notes.info("seed %d; the results are in %s", analysis.seed, options.out)
    if analysis.stopped:
        raise analysis.stopped
    return 0


def _analysis(options: argparse.Namespace, checkpoint: Path) -> "Analysis":
    from phylonet_py.analysis.workflow import AnalysisInterrupted, analyze
    from phylonet_py.data.reading import read_loci
    from phylonet_py.execution.cluster import dask_executor

    began = time.monotonic()
    given = vars(options)
    loci = read_loci(
        map(Path, options.files),
        **{name: given[name] for name in _READING.split() if given[name] is not None},
    )
    cluster = dask_executor(options.scheduler) if options.scheduler else nullcontext()
    with cluster as executor, progress_display() as display:
        limit = options.time_limit
        try:
            return analyze(
                loci,
                options.max_reticulations,
                time_limit=limit and max(limit - (time.monotonic() - began), 0),
                progress=display,
                executor=executor,
                checkpoint=checkpoint,
                **{name: given[name] for name in _ANALYSIS.split()},
            )
        except AnalysisInterrupted as interrupt:
            return interrupt.analysis


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="phylonet-py infer",
        description="Infers the best network for each number of reticulations up to K, suggests "
        "one by cross-validation, and writes networks, tables, figures and a report.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="gene trees in Newick or NEXUS; may be gzipped")
    add("-k", "--max-reticulations", type=int, default=3, metavar="K", help="(default: 3)")
    add("-o", "--out", default="phylonet-results", metavar="FOLDER", help="(default: %(default)s)")
    add("--map", dest="taxon_map", metavar="FILE", help="two columns, or ASTRAL's species:a,b")
    add("--species-separator", metavar="TEXT", help="what ends the species in the name of a tip")
    add("--taxa", type=names, default=(), metavar="A,B", help="keep only these and the outgroup")
    add("--collapse", type=non_negative, metavar="T", help="contract edges with support below T")
    add_gene_tree_options(parser)
    add("--locus-per-file", action="store_true", help="each file is one locus's sample of trees")
    add("--burnin", type=float, default=0.0, metavar="SHARE", help="drop this share of each file")
    add("--bootstrap", type=int, default=0, metavar="N", help="replicates (default: none)")
    add("--folds", type=int, metavar="N", help="of cross-validation; 0 skips it (default: 5)")
    add(
        "--full-likelihood",
        action="store_true",
        help="compare networks that have the same triple probabilities on whole gene trees",
    )
    add("--runs", type=int, default=10, metavar="N", help="of the search (default: 10)")
    add("--max-length", type=float, default=30.0, metavar="L", help="of a branch (default: 30)")
    add("--seed", type=int, help="fixes the results, whatever the threads (default: drawn)")
    add_search_options(parser)
    add("--threads", type=int, metavar="N", help="(default: every core that may be used)")
    add("--scheduler", metavar="ADDRESS", help="run the tasks on this Dask scheduler")
    add("--no-report", action="store_true", help="skip the figures and report.html")
    again = parser.add_mutually_exclusive_group().add_argument
    again("--force", action="store_true", help="replace an earlier result in the folder")
    again("--resume", action="store_true", help="go on from the folder's checkpoint, if any")
    return parser
