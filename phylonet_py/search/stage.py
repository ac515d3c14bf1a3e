"""The search for networks of at most k reticulations: a greedy ascent, and escapes from it."""

from random import Random

from phylonet_py._core.annealing import anneal, shake
from phylonet_py._core.climbing import additions, climb, removals
from phylonet_py._core.point import Point
from phylonet_py._core.searcher import Searcher
from phylonet_py.criteria.base import Effort
from phylonet_py.search.settings import SearchSettings


def best_of(points: list[Point]) -> Point:
    return max(points, key=lambda point: point.score)


class Stage:
    """A stage knows nothing of later ones, so a larger K repeats a smaller one and goes on."""

    def __init__(
        self,
        searcher: Searcher,
        settings: SearchSettings,
        effort: Effort,
        limit: int,
        random: Random,
    ) -> None:
        self._searcher = searcher
        self._settings = settings
        self._effort = effort
        self._limit = limit
        self._random = random
        self._may_add = settings.move_weights[0] > 0
        # Taking an edge out and putting it back anywhere is the replace move, at any distance.
        self._may_replace = settings.move_weights[5] > 0 and settings.max_move is None
        self._proposals_left = 2**62 if settings.max_proposals is None else settings.max_proposals
        self._grown: dict[int, list[Point]] = {}
        searcher.begin_stage(limit, random.getrandbits(64))

    def search(self, start: Point, proposal: Point | None, escape: bool) -> Point:
        """Adds the best reticulation edge to the last stage's best, and improves the result."""
        found = [self._climb(each) for each in (start, proposal) if each]
        point = self._polish(best_of(found + (self._grow(start) if self._may_add else [])))
        if escape:
            point = self._escape(point, max(point.score - start.score, 1.0))
        return self._climb(point, everywhere=True)

    def _climb(self, point: Point, everywhere: bool = False) -> Point:
        return climb(self._searcher, point, self._effort.radius, everywhere)

    def _escape(self, best: Point, gain: float) -> Point:
        """Leaves `best` and climbs again until that keeps failing. `gain` sets the temperature."""
        step = self._searcher.least_step
        patience = self._effort.escapes * self._settings.patience / 100
        failures = turn = 0
        while failures < patience and self._proposals_left > 0:
            rebuild = turn % 2 and best.reticulations and self._may_replace
            point = self._rebuild(best) if rebuild else self._anneal(best, gain)
            failures += 1
            turn += 1
            if point.score > best.score + 20 * step:
                # A landscape that had one better peak is likely to have more.
                patience = self._effort.rough_escapes * self._settings.patience / 100
                failures = 0
            if point.score > best.score + step:
                best = self._polish(point)
        return best

    def _grow(self, point: Point) -> list[Point]:
        if point.fingerprint not in self._grown:
            found = additions(self._searcher, point, self._effort.shortlist, self._effort.beam)
            self._grown[point.fingerprint] = [self._climb(each) for each in found]
        return self._grown[point.fingerprint]

    def _polish(self, point: Point) -> Point:
        """Moves each reticulation edge to its best place, until none moves."""
        while self._may_replace:
            for reduced in self._without_one_edge(point):
                better = best_of([point, *self._grow(reduced)])
                if better.score > point.score + self._searcher.least_step:
                    point = better
                    break
            else:
                break
        return point

    def _without_one_edge(self, point: Point) -> list[Point]:
        found = removals(self._searcher, point)
        return [each for each, _ in found if each.reticulations == point.reticulations - 1]

    def _anneal(self, point: Point, gain: float) -> Point:
        proposals = min(self._effort.proposals, self._proposals_left)
        self._proposals_left -= proposals
        hot = 0.0 if self._settings.hill_climb else gain * 10 ** self._random.uniform(-1.5, 0)
        return self._climb(anneal(self._searcher, point, proposals, hot, hot / 10))

    def _rebuild(self, best: Point) -> Point:
        """Removes some reticulation edges, and adds good ones that need not be the best."""
        point, random = best, self._random
        for _ in range(random.randint(1, min(3, best.reticulations))):
            point = random.choice(self._without_one_edge(point) or [point])
        point = self._climb(shake(self._searcher, point, random.randint(0, 2)))
        while point.reticulations < best.reticulations:
            found = additions(self._searcher, point, self._effort.shortlist, random.randint(1, 6))
            if not found:
                return best
            point = self._climb(found[-1])
        return point
