"""One seeded run of a search. Runs share nothing, so they can go to any thread or machine."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from random import Random

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.annealing import scramble
from phylonet_py._core.search.paper_annealing import sample_and_anneal
from phylonet_py._core.search.searcher import Searcher
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.errors import Cancelled
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network
from phylonet_py.search.harvest import Harvest
from phylonet_py.search.named_hybrids import with_named_hybrids
from phylonet_py.search.results import RunResult
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.stage import Stage, best_of
from phylonet_py.search.starts import joined_tree

_START_NOISE = 0.15
# With hundreds of species, the exact scores of all its networks would delay a stopped run.
_SECONDS_TO_WIND_UP = 0.3
# Fitting a given network ends once this many random starts have reached its best score.
_AGREEING_RESTARTS = 3
# A run ends after this many stages in a row whose reticulation gains nothing.
IDLE_STAGES = 3


@dataclass(frozen=True)
class Run:
    """Call it to do the run. `settings.start`, if any, is binary and on the sampled species."""

    scorer: Scorer
    guide: TripleScorer  # proposes networks and ranks new edges; may be the scorer
    affinity: Floats
    settings: SearchSettings
    number: int
    threads: int = 1

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        networks = self.find(control)
        return RunResult(networks, time.monotonic() - began, not control.cancelled)

    def find(self, control: Control) -> list[ScoredNetwork]:
        """If cancelled, the best so far."""
        with closing(self.searcher(self.scorer, control)) as searcher:
            harvest = Harvest(searcher, self.scorer, self.settings)
            try:
                self.explore(searcher, harvest, control)
                points = harvest.best()
            except Cancelled:
                points = sorted([*harvest.best(), *searcher.kept()[:1]], key=lambda p: -p.score)
        began, networks = time.monotonic(), []
        for point in points:
            network = point.network(self.scorer.species)
            networks.append(self.scorer.adopt(network, point.score, self.settings.max_length))
            if control.cancelled and time.monotonic() > began + _SECONDS_TO_WIND_UP:
                break
        return networks

    def explore(self, searcher: Searcher, harvest: Harvest, control: Control) -> None:
        point = searcher.start(self.start_point())
        if self.settings.runs == 0:
            harvest.keep(self.fit_only(searcher, point))
        elif self.settings.search == "paper":
            self._sample(searcher, point)
            harvest.gather()
        elif self.scorer is self.guide:
            for _ in self._stages(searcher, self.scorer, point):
                harvest.gather()
        else:
            with closing(self.searcher(self.guide, control)) as scout:
                proposals = self._stages(scout, self.guide, scout.start(point))
                for _ in self._stages(searcher, self.scorer, point, proposals):
                    harvest.gather()

    def searcher(self, scorer: Scorer, control: Control) -> Searcher:
        criterion = guide = scorer.kernel(self.settings.max_length, control)
        if not isinstance(scorer, TripleScorer):
            guide = self.guide.kernel(self.settings.max_length, control)
        return Searcher(criterion, guide, scorer.species, self.settings, self.threads)

    def random(self, purpose: object) -> Random:
        return Random(f"{self.settings.seed} {self.number} {purpose}")

    def start_network(self) -> Network:
        settings, random = self.settings, self.random("start")
        start = settings.start
        if start is None:
            noise = _START_NOISE if self.number and settings.move_weights[3] else 0.0
            species = self.scorer.species
            start = joined_tree(species, self.affinity, settings.outgroup, noise, random)
        return with_named_hybrids(start, settings, random)

    def start_point(self) -> Point:
        return Point(self.start_network(), self.scorer.species_index, self.settings.fix_start)

    def fit_only(self, searcher: Searcher, point: Point) -> Point:
        searcher.begin_stage(point.reticulations, self.random("fit").getrandbits(64))
        agreeing = 0
        for _ in range(4 * point.reticulations):
            restart = scramble(searcher, point)
            agreeing += abs(restart.score - point.score) < 3 * searcher.least_step
            point = best_of([point, restart])
            if agreeing == _AGREEING_RESTARTS:
                break
        return searcher.converge(point)

    def _sample(self, searcher: Searcher, point: Point) -> None:
        settings = self.settings
        searcher.begin_stage(settings.max_reticulations, self.random("paper").getrandbits(64))
        share = settings.move_weights[6] / (sum(settings.move_weights) or 1)
        proposals = 2**62 if settings.max_proposals is None else settings.max_proposals
        sample_and_anneal(searcher, point, share, proposals)

    def _stages(
        self,
        searcher: Searcher,
        scorer: Scorer,
        point: Point,
        proposals: Iterator[Point] | None = None,
    ) -> Iterator[Point]:
        """The best network of each stage. `proposals` gives a second start for each."""
        idle = 0
        for limit in range(point.reticulations, self.settings.max_reticulations + 1):
            stage = Stage(searcher, self.settings, scorer.breadth, limit, self.random(limit))
            proposal = next(proposals, None) if proposals else None
            before = point.score
            point = stage.search(point, proposal and searcher.start(proposal), self.number > 0)
            yield point
            idle = 0 if point.score - before >= scorer.least_gain else idle + 1
            if idle == IDLE_STAGES:
                break


class Refit(Run):
    """Fits the start network, and drops the reticulations that then gain nothing."""

    def explore(self, searcher: Searcher, harvest: Harvest, control: Control) -> None:
        self.fit_only(searcher, searcher.start(self.start_point()))
        harvest.gather()
