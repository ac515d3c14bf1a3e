"""Progress on standard error: a bar on a terminal, and a line a minute in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from phylonet_py.errors import notes

if TYPE_CHECKING:
    from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 60


class ProgressDisplay:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._task = ""
        self._last_line = time.monotonic()

    def __call__(self, task: str, done: int, total: int, steps: int) -> None:
        if not sys.stderr.isatty():
            if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                notes.info("%s: %d of %d done, %d steps taken", task, done, total, steps)
            return
        from tqdm import tqdm

        if self._bar is None or task != self._task:
            self.close()
            self._task = task
            self._bar = tqdm(desc=task, total=total, leave=False)
        self._bar.n = done
        self._bar.set_postfix_str(f"{steps:,} steps")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.close()
