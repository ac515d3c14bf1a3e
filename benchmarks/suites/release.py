"""Whole commands at default switches, beside an earlier release."""

from collections.abc import Iterator
from itertools import islice

from benchmarks import tables, workloads
from benchmarks.bench import Bench


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for work in islice(workloads.searches(bench.inputs), 1 if bench.quick else None):
        ours, theirs = bench.beside_release(bench.script_arguments, work.script)
        cells = [*tables.brief_usage(ours), *tables.brief_usage(theirs)]
        speed_up = tables.ratio(theirs.cpu if theirs else None, ours.cpu)
        rows.append([work.command, work.size, *cells, speed_up])
    scores = ["Score", "CPU", "Memory", f"{bench.release_name}'s score", "CPU", "Memory"]
    yield tables.table(["Command", "Input", *scores, "CPU ratio"], rows)
