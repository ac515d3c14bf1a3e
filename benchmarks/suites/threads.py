"""One thread against two."""

from collections.abc import Iterator

from benchmarks import tables
from benchmarks.bench import Bench

HEADER = ("Set", "Runs", "Threads", "Score", "CPU", "Wall", "Memory", "Speed-up")


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name, runs in [("n8h1", 2)] if bench.quick else [("n50h3", 10), ("n100h5", 1)]:
        data = bench.inputs.standard(name)
        command = f"InferNetwork_MPL (all) {data.network.reticulations} -x {runs}"
        times = {threads: bench.run(data.script(f"{command} -pl {threads}")) for threads in (1, 2)}
        for threads, ours in times.items():
            speed_up = tables.ratio(times[1].wall, ours.wall)
            rows.append([data.name, runs, threads, *tables.usage(ours), speed_up])
    yield tables.table(HEADER, rows)
