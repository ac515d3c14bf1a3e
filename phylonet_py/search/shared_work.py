"""Work that the runs of one search would otherwise all repeat."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from threading import Lock
from typing import Any, TypeVar, cast

Result = TypeVar("Result")
# Bounds the memory of many runs on rough data. Runs that agree meet again long before.
_REMEMBERED = 1024


class SharedWork:
    """Results that depend on their key alone, and that nobody changes.

    So it does not matter which run or thread makes one, nor whether it is made again, as it is on
    another machine: a seed still fixes the search.
    """

    def __init__(self) -> None:
        self._slot_of: Callable[[Hashable], tuple[Lock, list[Any]]]
        self._slot_of = lru_cache(_REMEMBERED)(lambda key: (Lock(), []))
        self._lock = Lock()

    def __reduce__(self) -> tuple[object, ...]:
        return SharedWork, ()

    def get(self, key: Hashable, make: Callable[[], Result]) -> Result:
        with self._lock:
            lock, made = self._slot_of(key)
        with lock:
            if not made:
                made.append(make())
            return cast(Result, made[0])
