"""The errors that the library raises, and the logger that carries its notes."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

notes = logging.getLogger("phylonet_py")
notes.addHandler(logging.NullHandler())


class Position(NamedTuple):
    """A place in a text. Lines and columns count from 1; `source` is empty for a string."""

    source: str
    line: int
    column: int


class PhyloNetError(Exception):
    """A problem that the user can act on."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        self.message = visible(message)
        super().__init__(self.message)
        self.position = position

    def __str__(self) -> str:
        if self.position is None:
            return self.message
        source, line, column = self.position
        return f"Error at [{line},{column}]: {self.message}" + (f" (in {source})" if source else "")


class InputError(PhyloNetError, ValueError):
    """The input is malformed, ambiguous or contradicts itself."""


class LimitError(PhyloNetError):
    """The work would pass a stated limit or the memory of this machine."""


class Cancelled(PhyloNetError):
    """The work was stopped on request before it had a result."""


class ClusterLost(Cancelled):
    """The work stopped because a cluster gave up its tasks."""


def visible(text: str) -> str:
    """The text with an escape such as \\u200b for each character that cannot be seen."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a leading space; else nothing."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.7)
    return f" Did you mean {name_list([by_folded[close[0]]])}?" if close else ""


def name_list(names: Iterable[str], most: int = 10) -> str:
    """Quoted names for a message, cut short after `most`."""
    listed = list(names)
    shown = ", ".join(f"'{visible(name)}'" for name in listed[:most])
    return shown + (f" and {len(listed) - most} more" if len(listed) > most else "")
