"""One seeded run of a search.

Runs need nothing from each other, so they can go to any thread or machine.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from random import Random

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.network.point import Point
from phylonet_py._core.search.searcher import Searcher
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.model.network import Network
from phylonet_py.search.guide import Guide
from phylonet_py.search.named_hybrids import added_edges, with_named_hybrids
from phylonet_py.search.results import RunResult
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.shared_work import SharedWork
from phylonet_py.tuning import TUNING, MoveWeights

# Finds a run's networks; if it is cancelled, the best so far.
Strategy = Callable[["Run", Control], list[ScoredNetwork]]


@dataclass(frozen=True)
class Run:
    """Call it to do the run. `settings.start`, if any, is binary and on the sampled species."""

    scorer: Scorer
    guide: Guide
    strategy: Strategy
    settings: SearchSettings
    number: int
    threads: int = 1
    # A network that the stages below `first_stage` ended with, in place of a start.
    earlier: Network | None = None
    first_stage: int = 0
    shared: SharedWork = field(default_factory=SharedWork)

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        networks = self.strategy(self, control)
        return RunResult(networks, time.monotonic() - began, not control.cancelled)

    def searcher(self, scorer: Scorer, control: Control) -> Searcher:
        criterion = guide = self._kernel(scorer, control)
        if scorer.guide is not scorer:
            guide = self._kernel(self.guide.triples, control)
        return Searcher(
            criterion, guide, scorer.species, self.settings, self.threads, scorer.weight_scale
        )

    def _kernel(self, scorer: Scorer, control: Control) -> Criterion:
        kernel = scorer.kernel(self.settings.max_length, control)
        # The tables of EM come and go, and must not be kept.
        if scorer in (self.scorer, self.guide.triples):
            kernel.share(partial(self.shared.get, ("kernel", scorer)))
        return kernel

    def random(self, purpose: object) -> Random:
        return Random(f"{self.settings.seed} {self.number} {purpose}")

    def stages(self, point: Point) -> range:
        """The limits on reticulations that the run goes through."""
        return range(
            max(point.reticulations, self.first_stage), self.settings.max_reticulations + 1
        )

    def start_network(self) -> Network:
        settings, random = self.settings, self.random("start")
        start = self.earlier or settings.start
        if start is None:
            blurred = self.number and MoveWeights(*settings.move_weights).tail
            noise = TUNING.start_noise if blurred else 0.0
            start = self.guide.start_tree(settings.outgroup, noise, random)
        return with_named_hybrids(start, settings, random)

    def start_point(self) -> Point:
        return self.point(self.start_network())

    def point(self, network: Network) -> Point:
        return Point(
            network, self.scorer.species_index, self.settings.fix_start, added_edges(network)
        )
