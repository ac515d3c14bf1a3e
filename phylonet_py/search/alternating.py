"""The strategy for several trees per locus, under the pseudo-likelihood.

The mixture is no single table of counts. So each tree is weighted by its share of its locus under
the current network, the ordinary search runs on that table, and the two alternate (EM).
"""

from contextlib import closing, suppress
from dataclasses import dataclass
from random import Random
from typing import cast

from phylonet_py._core.network.point import Point
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.mixture import MixtureScorer
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.errors import Cancelled
from phylonet_py.search.harvest import Harvest
from phylonet_py.search.results import Ranking
from phylonet_py.search.run import Run
from phylonet_py.search.stage import Stage
from phylonet_py.tuning import TUNING

# Up to here EM's steps are cheap, and the data leave more optima nearly level.
_FEW_TREES = 10_000


def alternating(run: Run, control: Control) -> list[ScoredNetwork]:
    return _Alternation(run, cast(MixtureScorer, run.scorer)).find(control)


@dataclass(frozen=True)
class _Alternation:
    run: Run
    scorer: MixtureScorer

    def find(self, control: Control) -> list[ScoredNetwork]:
        scorer, settings = self.scorer, self.run.settings
        ranking = Ranking(scorer, settings.keep)
        point, score, idle = self.run.start_point(), -float("inf"), 0
        with suppress(Cancelled):
            for limit in self.run.stages(point):
                random = self.run.random(limit)
                found = [
                    self._alternate(point, sharpness, limit, random, ranking, control)
                    for sharpness in self._first_sharpnesses(random, fitted=bool(ranking))
                ]
                before, (score, point) = score, max(found, key=lambda pair: pair[0])
                idle = 0 if score - before >= scorer.least_gain else idle + 1
                if idle == TUNING.idle_stages:
                    break
        return ranking.contenders()

    def _first_sharpnesses(self, random: Random, fitted: bool) -> list[float]:
        """EM clings to its start. 1 keeps the last network's choice of trees, and 0 forgets it."""
        if self.run.number == 0:
            return [0.0, *[1.0] * fitted]
        blurred = 3 if len(self.scorer.trees) <= _FEW_TREES else 1
        return [*(10 ** random.uniform(-2.5, 0.3) for _ in range(blurred)), *[1.0] * fitted]

    def _alternate(
        self,
        point: Point,
        sharpness: float,
        limit: int,
        random: Random,
        ranking: Ranking,
        control: Control,
    ) -> tuple[float, Point]:
        """The exact score that EM reaches from this start, and its network."""
        scorer = self.scorer
        tried: set[int] = set()
        while True:
            table = scorer.averaged
            if sharpness:
                table = scorer.expected(point.network(scorer.species), sharpness)
            escape = self.run.number > 0 and not tried
            point, *others = self._search(table, point, limit, random, escape, control)
            if sharpness == 1 and point.fingerprint in tried:
                break
            tried.add(point.fingerprint)
            sharpness = min(max(4 * sharpness, 0.1), 1.0)
        max_length = self.run.settings.max_length
        networks = [scorer.present(p.network(scorer.species), max_length) for p in (point, *others)]
        ranking.add(networks)
        return networks[0].score, point

    def _search(
        self,
        table: TripleScorer,
        point: Point,
        limit: int,
        random: Random,
        escape: bool,
        control: Control,
    ) -> list[Point]:
        with closing(self.run.searcher(table, control)) as searcher:
            stage = Stage(searcher, self.run.settings, table.breadth, limit, random)
            stage.search(searcher.start(point), None, escape)
            harvest = Harvest(searcher, table, self.run.settings)
            harvest.gather()
            return harvest.best()
