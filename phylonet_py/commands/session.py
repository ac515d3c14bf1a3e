"""What the commands of one file share while they run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

# Told the task under way, its finished and total steps, and the networks evaluated so far.
Progress = Callable[[str, int, int, int], None]


@dataclass
class Session:
    write: Callable[[str], None]  # to standard output
    progress: Progress | None = None
    time_limit: float | None = None
    started: float = field(default_factory=time.monotonic)
    # Set by a job whose result is only the best so far; it is raised once that is written.
    unfinished: BaseException | None = None

    def seconds_left(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(self.time_limit - (time.monotonic() - self.started), 0.0)
