"""Turning what a run has seen into what it may return."""

from functools import partial

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.removals import removals
from phylonet_py._core.search.searcher import Searcher
from phylonet_py.criteria.base import Scorer
from phylonet_py.search.results import least_gain
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.shared_work import SharedWork
from phylonet_py.search.stage import best_of
from phylonet_py.tuning import TUNING, MoveWeights


class Harvest:
    """The networks that a run may return: converged, and without idle reticulations."""

    def __init__(
        self,
        searcher: Searcher,
        scorer: Scorer,
        settings: SearchSettings,
        shared: SharedWork | None = None,
    ) -> None:
        self._shared = shared or SharedWork()
        self._searcher = searcher
        self._scorer = scorer
        self._settings = settings
        self._converged: dict[int, float] = {}
        self._points: dict[int, Point] = {}

    def gather(self) -> None:
        """Finishes the best of what the searcher has kept, and its best of each size."""
        wanted = self._settings.keep + 2
        sizes: set[int] = set()
        for point in self._searcher.kept():
            if wanted <= 0 and point.reticulations in sizes:
                continue
            if point.score > self._converged.get(point.fingerprint, -float("inf")):
                self._finish(point)
            if point.fingerprint in self._points:
                wanted -= 1
                sizes.add(point.reticulations)

    def keep(self, point: Point) -> None:
        old = self._points.get(point.fingerprint, point)
        self._points[point.fingerprint] = best_of([old, point])

    def best(self) -> list[Point]:
        ranked = sorted(self._points.values(), key=lambda point: -point.score)
        if self._settings.keep_each_size:
            return ranked
        leaders = {point.reticulations: point for point in reversed(ranked)}.values()
        keep = self._settings.keep + 1
        return [point for place, point in enumerate(ranked) if place < keep or point in leaders]

    def _finish(self, point: Point) -> None:
        while True:
            key = "converged", self._searcher.unit, point.identity
            point, ties = self._shared.get(key, partial(self._converge, point))
            self._converged[point.fingerprint] = self._searcher.keep(point).score
            if not ties:
                self.keep(point)
                return
            self._points.pop(point.fingerprint, None)
            point = best_of(ties)

    def _converge(self, point: Point) -> tuple[Point, list[Point]]:
        point = self._searcher.converge(point)
        return point, self._simpler_ties(point)

    def _simpler_ties(self, point: Point) -> list[Point]:
        """Networks with an edge less that score as well, or would but for the cap on lengths."""
        if not MoveWeights(*self._settings.move_weights).delete:
            return []
        enough = least_gain(self._scorer, point.score)
        needed = point.score - enough
        simpler = [other for other, allowed in removals(self._searcher, point, needed) if allowed]
        if ties := [other for other in simpler if other.score > needed]:
            return ties
        # The ends of a reticulation edge cut two edges in two, and each half may reach the cap.
        uncapped = self._searcher.without_length_cap
        capped = [other for other in simpler if other.longest > 0.999 * self._settings.max_length]
        hopeful = [other for other in capped if uncapped(other, needed) > needed]
        if not hopeful or point.least_gamma < TUNING.closed_gamma:
            return hopeful
        needed = uncapped(point) - enough
        return [other for other in hopeful if uncapped(other) > needed]
