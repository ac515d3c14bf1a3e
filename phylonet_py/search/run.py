"""One seeded run of a search. Runs share nothing, so they can go to any thread or machine."""

import time
from dataclasses import dataclass
from random import Random

from phylonet_py._core.annealing import scramble
from phylonet_py._core.control import Control
from phylonet_py._core.paper_annealing import sample_and_anneal
from phylonet_py._core.point import Point
from phylonet_py._core.searcher import Searcher
from phylonet_py.criteria.base import Scorer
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
# A run ends after this many stages in a row whose reticulation gains nothing.
_IDLE_STAGES = 2


@dataclass(frozen=True)
class Run:
    """Call it to do the run. `settings.start`, if any, is binary and on the sampled species."""

    scorer: Scorer
    guide: TripleScorer
    affinity: Floats
    settings: SearchSettings
    number: int
    threads: int = 1

    def __call__(self, control: Control) -> RunResult:
        began = time.monotonic()
        scorer, settings = self.scorer, self.settings
        criterion = scorer.kernel(settings.max_length, control)
        guide = (
            criterion if scorer is self.guide else self.guide.kernel(settings.max_length, control)
        )
        searcher = Searcher(criterion, guide, scorer.species, settings, self.threads)
        harvest = Harvest(searcher, scorer, settings)
        try:
            point = searcher.start(self.start_network(), scorer.species_index, settings.fix_start)
            if settings.runs == 0:
                harvest.keep(self._fit_only(searcher, point))
            elif settings.search == "paper":
                self._sample(searcher, point)
                harvest.gather()
            else:
                self._climb_stages(searcher, point, harvest)
            points, finished = harvest.best(), True
        except Cancelled:
            points, finished = [*harvest.best(), *searcher.kept()[:1]], False
        finally:
            searcher.close()
        networks = [scorer.present(p.network(scorer.species), settings.max_length) for p in points]
        return RunResult(networks, time.monotonic() - began, finished)

    def random(self, purpose: object) -> Random:
        return Random(f"{self.settings.seed} {self.number} {purpose}")

    def start_network(self) -> Network:
        settings, random = self.settings, self.random("start")
        start = settings.start
        if start is None:
            noise = _START_NOISE if self.number and settings.move_weights[3] else 0.0
            start = joined_tree(
                self.scorer.species, self.affinity, settings.outgroup, noise, random
            )
        return with_named_hybrids(start, settings, random)

    def _fit_only(self, searcher: Searcher, point: Point) -> Point:
        searcher.begin_stage(point.reticulations, self.random("fit").getrandbits(64))
        restarts = [scramble(searcher, point) for _ in range(4 * point.reticulations)]
        return searcher.converge(best_of([point, *restarts]))

    def _sample(self, searcher: Searcher, point: Point) -> None:
        settings = self.settings
        searcher.begin_stage(settings.max_reticulations, self.random("paper").getrandbits(64))
        share = settings.move_weights[6] / (sum(settings.move_weights) or 1)
        proposals = 2**62 if settings.max_proposals is None else settings.max_proposals
        sample_and_anneal(searcher, point, share, proposals)

    def _climb_stages(self, searcher: Searcher, point: Point, harvest: Harvest) -> None:
        idle = 0
        for limit in range(point.reticulations, self.settings.max_reticulations + 1):
            stage = Stage(searcher, self.settings, self.scorer.effort, limit, self.random(limit))
            previous = point
            point = stage.ascend(point)
            if self.number:
                point = stage.escape(point, max(point.score - previous.score, 1.0))
            point = stage.climb(point, everywhere=True)
            harvest.gather()
            idle = 0 if point.score - previous.score >= self.scorer.least_gain else idle + 1
            if idle > _IDLE_STAGES:
                break
