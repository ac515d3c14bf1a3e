"""Progress and a time limit for work on the main thread that has no Execution of its own."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Quick work finishes even when the time is up.
_SECONDS_BEFORE_FIRST_CHECK = 1.0
_SECONDS_BETWEEN_CHECKS = 0.25


@contextmanager
def checked_by(check: Callable[[], None]) -> Iterator[None]:
    """Calls `check` wherever Ctrl-C would be noticed. What it raises ends the work."""

    def on_alarm(*_: object) -> None:
        check()
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_CHECKS)

    previous = signal.signal(signal.SIGALRM, on_alarm)
    try:
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BEFORE_FIRST_CHECK)
        yield
    finally:
        # Ignored first, so that a late alarm cannot set the next one.
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
