"""One thread against two."""

from collections.abc import Iterator
from functools import partial

from benchmarks import tables
from benchmarks.bench import Bench
from benchmarks.process import in_turn

HEADER = ("Set", "Runs", "Threads", "Score", "CPU", "Wall", "Memory", "Speed-up")
_SEARCHES = [("n100h5", 10), ("n100h5", 1), ("n200h5", 1)]


def run(bench: Bench) -> Iterator[str]:
    rows = []
    for name, runs in [("n8h1", 2)] if bench.quick else _SEARCHES:
        data = bench.inputs.standard(name)
        command = f"InferNetwork_MPL (all) {data.network.reticulations} -x {runs}"
        times = in_turn(*(partial(bench.run, data.script(f"{command} -pl {n}")) for n in (1, 2)))
        for threads, ours in enumerate(times, 1):
            speed_up = tables.ratio(times[0].wall, ours.wall)
            rows.append([data.name, runs, threads, *tables.usage(ours), speed_up])
    yield tables.table(HEADER, rows)
