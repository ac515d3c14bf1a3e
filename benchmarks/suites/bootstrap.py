"""The whole workflow with bootstrap support and its report, beside an earlier release."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.process import INPUT


def run(bench: Bench) -> Iterator[str]:
    inputs, rows = bench.inputs, []
    most, replicates = (1, 2) if bench.quick else (3, 100)
    command = f"infer {INPUT} -k {most} --bootstrap {replicates} --seed {inputs.seed} --threads 1"
    sets = (
        [inputs.standard("n8h1")]
        if bench.quick
        else [inputs.yeast(), *map(inputs.standard, ("n30h3", "n50h3"))]
    )
    for data in filter(None, sets):
        ours, theirs = bench.beside_release(command.split(), data.script(""))
        old = theirs.cpu if theirs else None
        rows.append(
            [data.name, tables.seconds(ours.cpu), tables.seconds(old), tables.ratio(old, ours.cpu)]
        )
    yield tables.table(["Set", "CPU", f"{bench.release_name}'s CPU", "CPU ratio"], rows)
