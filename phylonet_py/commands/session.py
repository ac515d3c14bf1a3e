"""What the commands of one file share while they run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from phylonet_py.execution.tasks import Progress
from phylonet_py.formats.files import write_atomically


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

    def publish(self, newick: str) -> None:
        """Offers a printed tree, with its `;`, to the file of Nexus_Out."""
        self.published.append(newick)

    def seconds_left(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(self.time_limit - (time.monotonic() - self.started), 0.0)
