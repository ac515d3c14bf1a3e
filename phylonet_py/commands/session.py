"""What the commands of one file share while they run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from phylonet_py.errors import Cancelled
from phylonet_py.execution.tasks import TIME_IS_UP, Progress
from phylonet_py.execution.watchdog import checked_by
from phylonet_py.formats.files import is_device, write_atomically


@dataclass
class TreeFile:
    """The file of Nexus_Out."""

    path: str
    lines: list[str] = field(default_factory=list)

    def add(self, position: int, command: str, newicks: list[str]) -> None:
        """Rewrites the file with the trees of one more command."""
        gap = "\n\n" if position == 2 else "\n"  # as PhyloNet lays it out
        self.lines += [
            f"{gap}{position}_{command}_{number} = {newick}"
            for number, newick in enumerate(newicks, 1)
        ]
        if not is_device(self.path):
            self._write()

    def close(self) -> None:
        """A device or pipe cannot be rewritten, so it gets the trees once, at the end."""
        if is_device(self.path):
            self._write()

    def _write(self) -> None:
        write_atomically(self.path, f"#NEXUS\n\nBEGIN TREES;{''.join(self.lines)}\n\nEND;")


@dataclass
class Session:
    write: Callable[[str], None]  # to standard output
    progress: Progress | None = None
    time_limit: float | None = None
    started: float = field(default_factory=time.monotonic)
    # Set by a job whose result is only the best so far; it is raised once that is written.
    unfinished: BaseException | None = None
    tree_file: TreeFile | None = None  # opened by the last Nexus_Out
    published: list[str] = field(default_factory=list)  # by the command under way
    _job_keeps_time: bool = False

    def publish(self, newick: str) -> None:
        """Offers a printed tree, with its `;`, to the file of Nexus_Out."""
        self.published.append(newick)

    @contextmanager
    def watching(self, label: str) -> Iterator[None]:
        """Reports on the work inside, and raises Cancelled in it at the time limit."""

        def check() -> None:
            if not self._job_keeps_time:
                if self.progress:
                    self.progress(label, 0, 1, 0)
                self.require_time()

        self._job_keeps_time = False
        with checked_by(check):
            yield

    def require_time(self) -> None:
        if self._seconds_left() == 0:
            raise Cancelled(TIME_IS_UP)

    def seconds_left(self) -> float | None:
        """For a job's own Execution, which from now on reports progress and stops the job."""
        self._job_keeps_time = True
        return self._seconds_left()

    def _seconds_left(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(self.time_limit - (time.monotonic() - self.started), 0.0)
