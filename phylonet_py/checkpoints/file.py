"""The checkpoint file. docs/clusters.md describes its lines."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from phylonet_py._core.support.control import Control
from phylonet_py.checkpoints.versions import FORMAT, VERSION, Line, migrated
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution, Result
from phylonet_py.formats.files import PathLike, write_atomically
from phylonet_py.model.network import Network
from phylonet_py.search.results import RunResult

START_AGAIN = "Start again with --force, or choose another --out."


class Checkpoint:
    """Reads the file if `resume` is set and it exists. Nothing is written before `begin`."""

    def __init__(self, path: PathLike, resume: bool) -> None:
        self.path = Path(path)
        self.job: Line = {}  # empty unless a job is resumed
        self.tasks: dict[tuple[str, int], RunResult] = {}  # by label and number
        # What follows the last line end was cut short by a kill or a full disk.
        lines = self.path.read_bytes().split(b"\n")[:-1] if resume and self.path.exists() else None
        if lines is not None:
            try:
                first, *others = map(json.loads, lines)
                self.job, tasks = migrated(first, others)
                self.tasks = {(_label(task), task["number"]): _restored(task) for task in tasks}
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(
                    f"'{path}' is damaged, or is no checkpoint for this version. {START_AGAIN}"
                ) from None

    def begin(self, job: Line) -> None:
        """Writes the file anew, with the tasks that it has."""
        header = {"format": FORMAT, "format_version": VERSION, **job}
        lines = [header, *(_line(*key, result) for key, result in self.tasks.items())]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, "".join(json.dumps(line) + "\n" for line in lines))

    def add(self, line: Line) -> None:
        try:
            with open(self.path, "a", encoding="ascii") as stream:
                stream.write(json.dumps(line) + "\n")
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self.path)) from None


class RecordedExecution(Execution):
    """For tasks that give a RunResult. One that is known by its label and number is not run again.

    `prefix` tells the tasks of a second pass from those of the first.
    """

    checkpoint: Checkpoint | None = None
    prefix = ""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.known: dict[tuple[str, int], RunResult] = {}

    def recorded(self, label: str, number: int) -> RunResult | None:
        return self.known.get((self.prefix + label, number))

    def map(
        self, label: str, tasks: Sequence[Callable[[Control], Result]], bytes_each: int = 0
    ) -> Iterator[tuple[int, Result]]:
        missing = []
        for number in range(len(tasks)):
            if known := self.recorded(label, number):
                yield number, cast(Result, known)
            else:
                missing.append(number)
        label = self.prefix + label
        for place, result in super().map(label, [tasks[number] for number in missing], bytes_each):
            assert isinstance(result, RunResult)
            line = _line(label, missing[place], result)
            # Fresh results pass through text too, so that resuming changes not even node numbers.
            restored = replace(_restored(line), finished=result.finished)
            if result.finished:
                self.known[label, missing[place]] = restored
                if self.checkpoint:
                    self.checkpoint.add(line)
            yield missing[place], cast(Result, restored)


def _label(line: Line) -> str:
    return f"{line['task']}, k = {line['k']}"


def _line(label: str, number: int, result: RunResult) -> Line:
    task, k = label.rsplit(", k = ", 1)
    networks = [(network.to_newick(), score) for network, score in result.networks]
    return {
        "task": task,
        "k": int(k),
        "number": number,
        "networks": networks,
        "numbers": result.numbers,
    }


def _restored(line: Line) -> RunResult:
    networks = [
        ScoredNetwork(Network.from_newick(text), float(score)) for text, score in line["networks"]
    ]
    return RunResult(networks, 0.0, numbers=tuple(map(float, line["numbers"])))
