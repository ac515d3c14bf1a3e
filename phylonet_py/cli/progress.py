"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from phylonet_py.errors import notes

if TYPE_CHECKING:
    from tqdm import tqdm

# The wait for the next line of a log doubles from the first to the longest.
_FIRST_WAIT = 2.0
_LONGEST_WAIT = 60.0


class ProgressDisplay:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._task = ""
        self._task_began = time.monotonic()
        self._done = 0
        self._wait = _FIRST_WAIT
        self._next_line = time.monotonic() + _FIRST_WAIT

    def __call__(self, task: str, done: int, total: int, steps: int) -> None:
        if task != self._task or done < self._done:
            self.close()
            self._task, self._task_began = task, time.monotonic()
        self._done = done
        if not sys.stderr.isatty():
            self._log(done, total, steps)
            return
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(desc=task, total=total, leave=False)
        self._bar.n = done
        self._bar.set_postfix_str(f"{steps:,} steps" if steps else "")

    def _log(self, done: int, total: int, steps: int) -> None:
        now = time.monotonic()
        if now < self._next_line:
            return
        self._wait = min(2 * self._wait, _LONGEST_WAIT)
        self._next_line = now + self._wait
        spent = now - self._task_began
        parts = [f"{done} of {total} done in {_duration(spent)}"]
        if steps:
            parts.append(f"{steps} steps taken")
        if 0 < done < total:
            parts.append(f"about {_duration(spent * (total - done) / done)} left")
        notes.info("%s: %s", self._task, ", ".join(parts))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.close()
