"""Times calls inside one process. PhyNetPy's Python imports this too, so it needs no package."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_ENOUGH_SECONDS = 0.2


def timed(call: Callable[[], Result]) -> tuple[float, Result]:
    """The CPU seconds of one call, over all threads, and its result."""
    began = time.process_time()
    result = call()
    return time.process_time() - began, result


def mean_seconds(call: Callable[[Item], object], prepare: Callable[[], Sequence[Item]]) -> float:
    """The mean CPU time of `call` on batches of fresh items, whose preparation is not timed."""
    deadline = time.process_time() + _ENOUGH_SECONDS
    total, calls = 0.0, 0
    while not calls or time.process_time() < deadline:
        items = prepare()
        began = time.process_time()
        for item in items:
            call(item)
        total += time.process_time() - began
        calls += len(items)
    return total / calls
