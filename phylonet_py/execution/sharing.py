"""Pickles tasks so that what they share, such as the gene trees, is pickled once."""

import io
import pickle
import threading
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

# Smaller than a reference to them.
_PICKLED_IN_PLACE = (NoneType, int, float, str, type, FunctionType, BuiltinFunctionType)


class SharedObjects:
    """Travels as bytes, and is unpickled once in each process that runs a task."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._objects: list[object] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return SharedObjects, (self._pickled,)

    def run(self, pickled_task: bytes, *arguments: object) -> Any:
        with self._lock:
            if self._objects is None:
                self._objects = pickle.loads(self._pickled)
        unpickler = _Unpickler(io.BytesIO(pickled_task))
        unpickler.objects = self._objects or []
        return unpickler.load()(*arguments)


def pickle_tasks(tasks: Sequence[object]) -> tuple[bytes, list[bytes]]:
    """The objects that several tasks hold, for `SharedObjects`, and each task without them."""
    # Each object is kept beside its first task, so that no other can take its id.
    seen: dict[int, tuple[int, object]] = {}
    shared: dict[int, object] = {}
    for number, task in enumerate(tasks):

        def note(part: object, number: int = number) -> int | None:
            if seen.setdefault(id(part), (number, part))[0] == number:
                return None
            shared[id(part)] = part
            return 0

        _pickled(task, note)
    place = {key: index for index, key in enumerate(shared)}
    slim = [_pickled(task, lambda part: place.get(id(part))) for task in tasks]
    return pickle.dumps(list(shared.values()), pickle.HIGHEST_PROTOCOL), slim


def _pickled(task: object, reference: Callable[[object], int | None]) -> bytes:
    stream = io.BytesIO()
    pickler = _Pickler(stream, pickle.HIGHEST_PROTOCOL)
    pickler.reference = reference
    pickler.dump(task)
    return stream.getvalue()


class _Pickler(pickle.Pickler):
    reference: Callable[[object], int | None]

    def persistent_id(self, part: object) -> int | None:
        return None if isinstance(part, _PICKLED_IN_PLACE) else self.reference(part)


class _Unpickler(pickle.Unpickler):
    objects: list[object]

    def persistent_load(self, place: int) -> object:
        return self.objects[place]
