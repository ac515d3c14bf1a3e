"""Fresh searches on reweighted loci, for folds and bootstrap replicates alike."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.execution.tasks import Execution, WithinTask
from phylonet_py.model.arrays import Ints
from phylonet_py.model.loci import Loci
from phylonet_py.search.methods import MethodMaker
from phylonet_py.search.results import RunResult
from phylonet_py.search.settings import SearchSettings

RUNS_PER_RESAMPLE = 2
# Among so many networks, those that tie with the best are looked for.
_KEPT = 3

# For each k from 0, the best network and any that tie with it.
Winners = list[list[ScoredNetwork]]


@dataclass(frozen=True)
class Resample:
    """Its result lists the winners, with the k of each in `numbers`. It goes on from `earlier`."""

    loci: Loci
    copies: Callable[[], Ints]
    settings: SearchSettings
    maker: MethodMaker
    earlier: RunResult | None = None

    def __call__(self, control: Control) -> RunResult:
        began, levels = time.monotonic(), winners(self.earlier) if self.earlier else []
        method = self.maker(self.loci.resampled(self.copies()), self.settings, True, control)
        for best, *others in method.levels(
            WithinTask(control), [tied[0].network for tied in levels]
        ):
            same = [each for each in others if each.reticulations == best.reticulations]
            levels.append(
                [best, *(each for each in same if abs(each.score - best.score) < method.tie)]
            )
        ks = tuple(k for k, tied in enumerate(levels) for _ in tied)
        return RunResult(
            [each for tied in levels for each in tied], time.monotonic() - began, numbers=ks
        )


def winners(result: RunResult) -> Winners:
    found = list(zip(result.numbers, result.networks, strict=True))
    return [[each for k, each in found if k == level] for level in range(int(found[-1][0]) + 1)]


def derived_seed(seed: int, purpose: str, number: int = 0) -> int:
    return Random(f"{seed} {purpose} {number}").getrandbits(63)


def brief_settings(
    settings: SearchSettings, purpose: str, number: int, runs: int = RUNS_PER_RESAMPLE
) -> SearchSettings:
    seed = derived_seed(settings.seed, purpose, number)
    return replace(settings, runs=min(settings.runs, runs), keep=_KEPT, seed=seed)


def bytes_per_resample(loci: Loci) -> int:
    """Its table of triples, the balanced one and their prefix sums."""
    return 12 * len(loci.species) ** 3


def search_resamples(
    name: str,
    loci: Loci,
    copies: Sequence[Callable[[], Ints]],
    settings: SearchSettings,
    execution: Execution | None,
    maker: MethodMaker,
) -> list[Winners]:
    """Raises if the execution is stopped."""
    execution, most = execution or Execution(), settings.max_reticulations
    tasks = []
    for number, each in enumerate(copies):
        smaller = (execution.recorded(f"{name}, k = {k}", number) for k in reversed(range(most)))
        earlier = next(filter(None, smaller), None)
        tasks.append(Resample(loci, each, brief_settings(settings, name, number), maker, earlier))
    return list(map(winners, execution.all(f"{name}, k = {most}", tasks, bytes_per_resample(loci))))
