"""Measures whole processes."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_STOPWATCH = Path(__file__).with_name("stopwatch.py")
_SCORE = re.compile(r"Total (?:log probability|number of extra lineages): ?(-?[\d.]+(?:E-?\d+)?)")


@dataclass(frozen=True)
class Measurement:
    """Times are in seconds. `remark` says how a figure that was not just measured came about."""

    cpu: float
    wall: float
    megabytes: float
    output: str
    remark: str = ""

    @property
    def score(self) -> float | None:
        """The first score in the output, which is the best network's."""
        found = _SCORE.search(self.output)
        return float(found[1]) if found else None


def measure(command: Sequence[str | Path]) -> Measurement:
    with tempfile.NamedTemporaryFile("r") as report:
        timed: list[str | Path] = [sys.executable, "-S", _STOPWATCH, report.name, *command]
        done = subprocess.run(timed, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stdout[-500:]}{done.stderr[-1500:]}")
        cpu, wall, megabytes = map(float, report.read().split())
    return Measurement(cpu, wall, megabytes, done.stdout)


def measure_on(command: Sequence[str | Path], text: str) -> Measurement:
    """Measures a command whose last argument is a file that holds `text`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.nex")
        path.write_text(text)
        return measure([*command, path])
