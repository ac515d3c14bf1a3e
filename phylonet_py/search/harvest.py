"""Turning what a run has seen into what it may return."""

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.climbing import removals
from phylonet_py._core.search.searcher import Searcher
from phylonet_py.criteria.base import Scorer
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.stage import best_of


class Harvest:
    """The networks that a run may return: converged, and without idle reticulations."""

    def __init__(self, searcher: Searcher, scorer: Scorer, settings: SearchSettings) -> None:
        self._searcher = searcher
        self._least_gain = scorer.least_gain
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
            point = self._searcher.converge(point)
            self._converged[point.fingerprint] = point.score
            needed = point.score - self._least_gain
            simpler = (
                removals(self._searcher, point, needed) if self._settings.move_weights[1] else []
            )
            ties = [other for other, allowed in simpler if allowed and other.score > needed]
            if not ties:
                self.keep(point)
                return
            self._points.pop(point.fingerprint, None)
            point = best_of(ties)
