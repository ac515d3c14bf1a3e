"""A record of finished tasks, from which a killed job goes on.

The file is JSON Lines. Its first line names the format and describes the job; each further line is
one task: {"task": "replicates", "number": 7, "networks": [[NEWICK, SCORE], ...]}.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.errors import InputError, name_list, notes
from phylonet_py.execution.tasks import Execution, Result
from phylonet_py.formats.files import PathLike, write_atomically
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.search.results import RunResult

_FORMAT = {"format": "phylonet-py-checkpoint", "format_version": 1}
_START_AGAIN = "Start again with --force, or choose another --out."

Saved = list[tuple[str, float]]


class Checkpoint:
    """Reads the file if `resume` is set and it exists. Nothing is written before `begin`."""

    def __init__(self, path: PathLike, resume: bool) -> None:
        self._path = Path(path)
        self._job: dict[str, Any] = {}
        self._lines: list[bytes] = []
        self.tasks: dict[tuple[str, int], list[ScoredNetwork]] = {}
        if resume and self._path.exists():
            # What follows the last line end was cut short by a kill or a full disk.
            self._lines = self._path.read_bytes().split(b"\n")[:-1]
            try:
                self._read()
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise InputError(
                    f"'{path}' is damaged, or is no checkpoint of this version. {_START_AGAIN}"
                ) from None

    @property
    def seed(self) -> int | None:
        return self._job.get("seed")

    def begin(self, job: dict[str, Any]) -> None:
        """`job` holds all that decides the results; a resumed job must match it."""
        header = json.dumps(_FORMAT | job).encode()
        if self._lines:
            now = json.loads(header)
            if changed := [name for name in now if now[name] != self._job.get(name)]:
                raise InputError(
                    f"Cannot resume: changed since '{self._path}' was begun: "
                    f"{name_list(changed)}. {_START_AGAIN}"
                )
            notes.info("resuming after %d finished runs, folds and replicates", len(self.tasks))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, b"\n".join([header, *self._lines[1:], b""]))

    def add(self, task: str, number: int, saved: Saved) -> None:
        line = json.dumps({"task": task, "number": number, "networks": saved})
        try:
            with open(self._path, "a", encoding="ascii") as stream:
                stream.write(line + "\n")
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self._path)) from None

    def _read(self) -> None:
        self._job, *tasks = map(json.loads, self._lines)
        if not self._job.items() >= _FORMAT.items():
            raise ValueError
        self.tasks = {(t["task"], t["number"]): _restored(t["networks"]) for t in tasks}


class RecordedExecution(Execution):
    """For tasks that give a RunResult: those in the checkpoint are not run again."""

    checkpoint: Checkpoint | None = None

    def map(
        self, label: str, tasks: Sequence[Callable[[Control], Result]], bytes_each: int = 0
    ) -> Iterator[tuple[int, Result]]:
        known = self.checkpoint.tasks if self.checkpoint else {}
        missing = [number for number in range(len(tasks)) if (label, number) not in known]
        for number in sorted(set(range(len(tasks))).difference(missing)):
            yield number, cast(Result, RunResult(known[label, number], 0.0))
        for place, result in super().map(label, [tasks[number] for number in missing], bytes_each):
            assert isinstance(result, RunResult)
            saved = [(network.to_newick(), score) for network, score in result.networks]
            if self.checkpoint and result.finished:
                self.checkpoint.add(label, missing[place], saved)
            # Fresh results pass through text too, so that resuming changes not even node numbers.
            yield missing[place], cast(Result, replace(result, networks=_restored(saved)))


def _restored(saved: Saved) -> list[ScoredNetwork]:
    return [ScoredNetwork(Network.from_newick(newick), float(score)) for newick, score in saved]


def digest(loci: Loci) -> str:
    """Changes with anything that could change a score."""
    trees = loci.trees
    summed = hashlib.sha256(repr((trees.taxa, loci.species, loci.normalize_alleles)).encode())
    for column in (
        trees.parent,
        trees.taxon,
        trees.starts,
        trees.weights,
        loci.of_tree,
        loci.species_of_taxon,
    ):
        summed.update(np.ascontiguousarray(column).data)
    return summed.hexdigest()
