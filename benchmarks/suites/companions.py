"""The other commands, beside PhyloNet."""

from collections.abc import Iterator

from benchmarks import workloads
from benchmarks.bench import Bench


def run(bench: Bench) -> Iterator[str]:
    yield bench.side_by_side(workloads.companions(bench.inputs))
