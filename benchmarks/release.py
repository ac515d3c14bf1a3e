"""An earlier release of phylonet-py, installed elsewhere. Each file is measured only once."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.process import INPUT, Measurement, measure
from benchmarks.store import Store


@dataclass(frozen=True)
class Release:
    python: Path
    store: Store

    @cached_property
    def version(self) -> str:
        return self._measure("--version").output.split()[-1]

    def run(self, script: str, seed: int) -> Measurement:
        stored = self.store.remembered(
            f"phylonet-py {self.version} {seed}\n{script}",
            lambda: asdict(self._measure(INPUT, "0.001", str(seed), script=script)),
        )
        return Measurement(**stored)

    def _measure(self, *arguments: str, script: str = "") -> Measurement:
        # Isolated, or it would import this checkout.
        return measure([self.python, "-I", "-m", "phylonet_py", *arguments], script)
