"""Keeping the warnings of a piece of work, so that its result can repeat them."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from phylonet_py.errors import notes


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """The warnings that this thread gives meanwhile. They are logged as ever."""
    said: list[str] = []
    thread = threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.WARNING:
            said.append(record.getMessage())
        return True

    notes.addFilter(keep)
    try:
        yield said
    finally:
        notes.removeFilter(keep)
