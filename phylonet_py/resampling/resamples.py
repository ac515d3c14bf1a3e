"""Fresh searches on reweighted loci, for folds and bootstrap replicates alike."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.errors import Cancelled, InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.arrays import Floats
from phylonet_py.resampling.loci import Loci
from phylonet_py.search.results import RunResult
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings

RUNS_PER_RESAMPLE = 2


@dataclass(frozen=True)
class Resample:
    loci: Loci
    copies: Callable[[], Floats]
    settings: SearchSettings

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        scorer = self.loci.resampled(self.copies(), control)
        result = Search(scorer, self.settings).run_here(control)
        return RunResult(list(result.by_reticulations.values()), time.monotonic() - began)


def derived_seed(seed: int, purpose: str, number: int = 0) -> int:
    return Random(f"{seed} {purpose} {number}").getrandbits(63)


def search_resamples(
    label: str,
    loci: Loci,
    copies: Sequence[Callable[[], Floats]],
    settings: SearchSettings,
    execution: Execution | None,
) -> list[list[ScoredNetwork]]:
    """Per resample, the best network for each k from 0. Raises if the execution is stopped."""
    if settings.start is not None:
        raise InputError("Folds and replicates search afresh, so they take no start network.")
    execution = execution or Execution()
    runs = min(max(settings.runs, 1), RUNS_PER_RESAMPLE)
    brief = replace(settings, runs=runs, keep=1, outgroup=settings.outgroup or loci.outgroup)
    # A copy without the triple table, which is far larger than the trees to send to a worker.
    bare = replace(loci)
    tasks = [
        Resample(bare, each, replace(brief, seed=derived_seed(settings.seed, label, number)))
        for number, each in enumerate(copies)
    ]
    results = dict(execution.map(label, tasks))
    if len(results) < len(tasks):
        raise execution.stopped or Cancelled(f"The {label} were stopped.")
    return [results[number].networks for number in range(len(tasks))]
