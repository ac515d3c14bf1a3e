"""What every suite is given."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import tables
from benchmarks.inputs import Inputs
from benchmarks.phylonet import PhyloNet
from benchmarks.process import INPUT, Measurement, in_turn, measure
from benchmarks.release import Release
from benchmarks.workloads import Workload

PHYLONET_PY = (sys.executable, "-m", "phylonet_py")


@dataclass(frozen=True)
class Bench:
    """`quick` asks for the smallest sizes: it shows that a suite runs, and little else."""

    inputs: Inputs
    phylonet: PhyloNet
    phynetpy: Path | None
    quick: bool
    release: Release | None = None

    def run(self, script: str) -> Measurement:
        """Runs a PhyloNet file through phylonet-py's command line."""
        return measure([*PHYLONET_PY, *self.script_arguments], script)

    @property
    def script_arguments(self) -> list[str]:
        return [INPUT, "0.001", str(self.inputs.seed)]

    @property
    def release_name(self) -> str:
        return self.release.version if self.release else "The release"

    def beside_release(
        self, arguments: list[str], script: str
    ) -> tuple[Measurement, Measurement | None]:
        ours = partial(measure, [*PHYLONET_PY, *arguments], script)
        if self.release is None:
            return ours(), None
        first, second = in_turn(ours, partial(self.release.run, arguments, script))
        return first, second

    def side_by_side(self, workloads: Iterable[Workload]) -> str:
        """A table of both programs on the same files."""
        rows = []
        for command, size, script, slow in islice(workloads, 3 if self.quick else None):
            cells = tables.comparison(self.run(script), self.phylonet.run(script, slow=slow))
            rows.append([command, size, *cells])
        return tables.table(["Command", "Input", *tables.COMPARISON_HEADER], rows)
