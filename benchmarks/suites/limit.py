"""Ten runs on as many taxa as the program takes."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench


def run(bench: Bench) -> Iterator[str]:
    data = bench.inputs.standard("n8h1" if bench.quick else "n1000h5")
    ours = bench.run(data.script(f"InferNetwork_MPL (all) {data.network.reticulations} -pl 1"))
    header = ["Set", "Score of ten runs", "CPU", "Memory"]
    yield tables.table(header, [[data.name, *tables.brief_usage(ours)]])
