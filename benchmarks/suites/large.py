"""Hundreds of taxa, beside an earlier release."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench

# Each set, and the runs that the earlier release makes: ten of 500 taxa would take it 20 minutes.
_SETS = {"n200h5": 10, "n500h5": 1}
_SLOW_SETS = {"n1000h5": 0}


def run(bench: Bench) -> Iterator[str]:
    release, rows = bench.release, []
    sets = _SETS | (_SLOW_SETS if bench.phylonet.slow else {})
    for name, runs in ({"n8h1": 1} if bench.quick else sets).items():
        data = bench.inputs.standard(name)
        command = f"InferNetwork_MPL (all) {data.network.reticulations}"
        ours = bench.run(data.script(command))
        script = data.script(f"{command} -x {runs}")
        theirs = release.run(bench.script_arguments, script) if release and runs else None
        rows.append([name, *tables.brief_usage(ours), runs, *tables.brief_usage(theirs)])
    name = bench.release_name
    yield tables.table(
        ["Set", "Score of ten runs", "CPU", "Memory", f"{name}'s runs", "Score", "CPU", "Memory"],
        rows,
    )
