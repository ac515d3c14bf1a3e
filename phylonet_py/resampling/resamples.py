"""Fresh searches on reweighted loci, for folds and bootstrap replicates alike."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.choice import make_scorer
from phylonet_py.errors import Cancelled
from phylonet_py.execution.tasks import Execution
from phylonet_py.model.arrays import Ints
from phylonet_py.model.loci import Loci
from phylonet_py.search.results import RunResult
from phylonet_py.search.search import Search
from phylonet_py.search.settings import SearchSettings

RUNS_PER_RESAMPLE = 2


@dataclass(frozen=True)
class Resample:
    loci: Loci
    copies: Callable[[], Ints]
    settings: SearchSettings
    criterion: str

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        loci = self.loci.resampled(self.copies())
        scorer = make_scorer(loci, self.criterion, 1, control)
        result = Search(scorer, self.settings).run_here(control)
        best = result.by_reticulations
        networks = [best[max(k, min(best))] for k in range(self.settings.max_reticulations + 1)]
        return RunResult(networks, time.monotonic() - began)


def derived_seed(seed: int, purpose: str, number: int = 0) -> int:
    return Random(f"{seed} {purpose} {number}").getrandbits(63)


def search_resamples(
    label: str,
    loci: Loci,
    copies: Sequence[Callable[[], Ints]],
    settings: SearchSettings,
    execution: Execution | None,
    criterion: str,
) -> list[list[ScoredNetwork]]:
    """Per resample, the best network for each k from 0. Raises if the execution is stopped.

    Where the start or the named hybrids allow no network that small, the smallest stands in.
    """
    execution = execution or Execution()
    runs = min(settings.runs, RUNS_PER_RESAMPLE)
    brief = replace(settings, runs=runs, keep=1, outgroup=settings.outgroup or loci.outgroup)
    tasks = [
        Resample(
            loci, each, replace(brief, seed=derived_seed(settings.seed, label, number)), criterion
        )
        for number, each in enumerate(copies)
    ]
    # Each counts its own triples, and its run sums them.
    results = dict(execution.map(label, tasks, 8 * len(loci.species) ** 3))
    if len(results) < len(tasks):
        raise execution.stopped or Cancelled(f"The {label} were stopped.")
    return [results[number].networks for number in range(len(tasks))]
