"""Measures whole processes."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

INPUT = "input.nex"
_STOPWATCH = Path(__file__).resolve().with_name("stopwatch.py")
# Commands this short are measured so many times.
_SHORT_SECONDS = 6
_ROUNDS = 5
_SCORE = re.compile(
    r"Total (?:log probability|number of extra lineages): ?(-?[\d.]+(?:E-?\d+)?)"
    r"|; (\S+) extra lineages in total"
)


@dataclass(frozen=True)
class Measurement:
    """Times are in seconds. `remark` says how a figure that was not just measured came about."""

    cpu: float
    wall: float | None
    megabytes: float | None
    output: str
    remark: str = ""

    @property
    def score(self) -> float | None:
        """The first score in the output, which is the best network's."""
        found = _SCORE.search(self.output)
        return float(found[1] or found[2]) if found else None


def measure(command: Sequence[str | Path], text: str = "") -> Measurement:
    """Runs a command in a fresh folder, where the file INPUT holds `text`."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "usage")
        Path(folder, INPUT).write_text(text)
        done = subprocess.run(
            [sys.executable, "-S", _STOPWATCH, report, *command],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(_STOPWATCH.parents[1])},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stdout[-500:]}{done.stderr[-1500:]}")
        cpu, wall, megabytes = map(float, report.read_text().split())
    return Measurement(cpu, wall, megabytes, done.stdout)


def in_turn(*runs: Callable[[], Measurement]) -> list[Measurement]:
    """The median of each by wall time. They take turns, so that a busy spell slows them alike."""
    rounds = [[run() for run in runs]]
    if all((each.wall or 0) < _SHORT_SECONDS for each in rounds[0]):
        rounds += [[run() for run in runs] for _ in range(_ROUNDS - 1)]
    return [
        sorted(each, key=lambda measured: measured.wall or 0)[len(rounds) // 2]
        for each in zip(*rounds, strict=True)
    ]
