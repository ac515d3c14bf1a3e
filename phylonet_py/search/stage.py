"""The search for networks of at most k reticulations: a greedy ascent, and escapes from it."""

from itertools import count
from random import Random

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.annealing import anneal, shake
from phylonet_py._core.search.climbing import additions, climb, removals
from phylonet_py._core.search.searcher import Searcher
from phylonet_py.criteria.base import Breadth
from phylonet_py.search.settings import SearchSettings
from phylonet_py.tuning import TUNING, MoveWeights


def best_of(points: list[Point]) -> Point:
    return max(points, key=lambda point: point.score)


class Stage:
    """A stage knows nothing of later ones, so a larger K repeats a smaller one and goes on."""

    def __init__(
        self,
        searcher: Searcher,
        settings: SearchSettings,
        breadth: Breadth,
        limit: int,
        random: Random,
    ) -> None:
        self._searcher = searcher
        self._settings = settings
        self._breadth = breadth
        self._random = random
        moves = MoveWeights(*settings.move_weights)
        self._may_add = moves.add > 0
        # Taking an edge out and putting it back anywhere is the replace move, at any distance.
        self._may_replace = moves.replace > 0 and settings.max_move is None
        self._proposals_left = 2**62 if settings.max_proposals is None else settings.max_proposals
        self._rough = False
        self._grown: dict[tuple[int, int], list[Point]] = {}
        searcher.begin_stage(limit, random.getrandbits(64))

    def search(self, start: Point, proposal: Point | None, escape: bool) -> Point:
        """Adds the best reticulation edge to the last stage's best, and improves the result."""
        # Without escapes there is no telling whether the landscape is rough.
        self._rough = not escape
        found = [self._climb(each) for each in (start, proposal) if each]
        point = self._polish(best_of(found + (self._grow(start) if self._may_add else [])))
        if escape:
            point = self._escape(point, max(point.score - start.score, self._searcher.unit))
        point = climb(self._searcher, point, TUNING.last_radius, everywhere=True)
        return self._polish(point)

    def _climb(self, point: Point) -> Point:
        """With the shortest moves only, as most candidates are not worth more."""
        return climb(self._searcher, point, 1)

    def _grow(self, point: Point) -> list[Point]:
        beam = round(self._breadth.beam * (TUNING.rough if self._rough else 1))
        if (point.fingerprint, beam) not in self._grown:
            found = additions(self._searcher, point, self._breadth.shortlist, beam)
            self._grown[point.fingerprint, beam] = [
                climb(self._searcher, each, 1, new_paths=True) for each in found
            ]
        return self._grown[point.fingerprint, beam]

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

    def _escape(self, best: Point, gain: float) -> Point:
        """Leaves `best` and climbs again until that keeps failing. `gain` sets the temperature."""
        same = max(
            TUNING.same_peak_steps * self._searcher.least_step, TUNING.same_peak_share * gain
        )
        confidence = 0.0
        needed = enough = self._breadth.escapes * self._settings.patience / 100
        for turn in count():
            if confidence >= needed or self._proposals_left <= 0:
                break
            rebuild = turn % 2 and best.reticulations and self._may_replace
            point = self._rebuild(best) if rebuild else self._anneal(best, gain)
            if point.score > best.score + same:
                confidence, needed, self._rough = 0, TUNING.rough * enough, True
            elif point.score > best.score - same:
                confidence += 1
            else:
                confidence += TUNING.confidence_from_lower_peak
            if point.score > best.score + self._searcher.least_step:
                best = self._polish(point)
        return best

    def _anneal(self, point: Point, gain: float) -> Point:
        proposals = min(self._breadth.proposals, self._proposals_left)
        self._proposals_left -= proposals
        hot = gain * 10 ** self._random.uniform(*TUNING.heat_exponents)
        hot *= not self._settings.hill_climb
        return self._climb(anneal(self._searcher, point, proposals, hot, hot / TUNING.cooling))

    def _rebuild(self, best: Point) -> Point:
        """Removes some reticulation edges, and adds good ones that need not be the best."""
        point, random = best, self._random
        for _ in range(random.randint(1, min(TUNING.rebuild_removals, best.reticulations))):
            point = random.choice(self._without_one_edge(point) or [point])
        point = self._climb(shake(self._searcher, point, random.randint(0, TUNING.rebuild_moves)))
        for _ in range(best.reticulations - point.reticulations):
            rank = random.randint(1, TUNING.rebuild_rank)
            blur = random.uniform(0, TUNING.rebuild_blur)
            found = additions(self._searcher, point, self._breadth.shortlist, rank, blur)
            if not found:
                return best
            point = self._climb(found[-1])
        return point
