"""Where the suites get their gene trees."""

import re
from dataclasses import astuple, dataclass
from pathlib import Path

from benchmarks.dataset import Dataset
from benchmarks.simulation import simulate
from benchmarks.store import Store

YEAST_FILE = "yeast_rooted_mdc.nex"
SEASNAKE_FILE = "ml_best-n5-2-reticulations.nex.gz"
# nNhH has N taxa and H reticulations.
STANDARD_LOCI = {
    "n8h1": 500,
    "n10h2": 1000,
    "n15h3": 1000,
    "n20h2": 1000,
    "n30h3": 1000,
    "n50h3": 1000,
    "n100h5": 500,
    "n200h5": 300,
    "n500h5": 300,
    "n1000h5": 300,
}


@dataclass(frozen=True)
class Inputs:
    """`sets` holds NAME.nex and NAME.true.nwk; standard sets that it lacks are simulated."""

    seed: int
    store: Store
    sets: Path | None = None
    real: Path | None = None

    def standard(self, name: str) -> Dataset:
        if self.sets is None or not (self.sets / f"{name}.nex").exists():
            return self.simulated(name, STANDARD_LOCI[name])
        return Dataset.from_files(name, self.sets / f"{name}.nex", self.sets / f"{name}.true.nwk")

    def real_file(self, name: str) -> Path | None:
        return next(self.real.rglob(name), None) if self.real else None

    def yeast(self) -> Dataset | None:
        path = self.real_file(YEAST_FILE)
        return Dataset.from_files("yeast", path) if path else None

    def seasnake(self) -> Dataset | None:
        path = self.real_file(SEASNAKE_FILE)
        return Dataset.from_files("seasnake", path) if path else None

    def simulated(self, name: str, loci: int) -> Dataset:
        """Stored, so that a change to the simulator does not void PhyloNet's stored times."""
        taxa, reticulations = map(int, re.findall(r"\d+", name))
        _, newicks, truth = self.store.remembered(
            f"simulated {name} {loci} {self.seed}",
            lambda: astuple(simulate(taxa, reticulations, loci, self.seed)),
        )
        return Dataset(name, tuple(newicks), truth)
