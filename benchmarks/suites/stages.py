"""Each stage through the command line, beside PhyloNet."""

import sys
from collections.abc import Iterator

from benchmarks import tables, workloads
from benchmarks.bench import PHYLONET_PY, Bench
from benchmarks.process import measure


def run(bench: Bench) -> Iterator[str]:
    commands = {
        "python -c 'import numpy'": [sys.executable, "-c", "import numpy"],
        "phylonet-py --version": [*PHYLONET_PY, "--version"],
    }
    rows = [[f"`{name}`", *tables.usage(measure(call))[1:]] for name, call in commands.items()]
    yield tables.table(["Start-up", "CPU", "Wall", "Memory"], rows)
    yield bench.side_by_side(workloads.stages(bench.inputs))
