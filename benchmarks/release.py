"""An earlier release of phylonet-py, installed elsewhere."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.process import Measurement, measure


@dataclass(frozen=True)
class Release:
    python: Path

    @cached_property
    def version(self) -> str:
        return self.run(["--version"]).output.split()[-1]

    def run(self, arguments: list[str], script: str = "") -> Measurement:
        # Isolated, or it would import this checkout.
        return measure([self.python, "-I", "-m", "phylonet_py", *arguments], script)
