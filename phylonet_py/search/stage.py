"""The search for networks of at most k reticulations: a greedy ascent, and escapes from it."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import count
from random import Random
from typing import NamedTuple

from phylonet_py._core.network.point import Point
from phylonet_py._core.search.additions import additions, regrafts
from phylonet_py._core.search.annealing import anneal, shake, without_random_edge
from phylonet_py._core.search.climbing import climb, cross_plateaus
from phylonet_py._core.search.removals import removals
from phylonet_py._core.search.searcher import Memory, Searcher
from phylonet_py.criteria.base import Breadth
from phylonet_py.search.settings import SearchSettings
from phylonet_py.search.shared_work import SharedWork
from phylonet_py.tuning import TUNING, MoveWeights


class Ascent(NamedTuple):
    """Where a greedy search ended, and what it learnt on the way."""

    key: Hashable
    end: Point
    memory: Memory
    grown: dict[int, list[Point]]


def best_of(points: list[Point]) -> Point:
    return max(points, key=lambda point: point.score)


class Stage:
    """A stage knows nothing of later ones, so a larger K repeats a smaller one and goes on.

    Its greedy steps depend only on the topology that they start from, so runs share them.
    """

    def __init__(
        self,
        searcher: Searcher,
        settings: SearchSettings,
        breadth: Breadth,
        limit: int,
        random: Random,
        shared: SharedWork | None = None,
        polish: bool = True,
    ) -> None:
        self._searcher = searcher
        self._settings = settings
        self._breadth = breadth
        self._limit = limit
        self._random = random
        self._shared = shared or SharedWork()
        moves = MoveWeights(*settings.move_weights)
        self._may_add = moves.add > 0
        # Taking an edge out and putting it back anywhere is the replace move, at any distance.
        self._may_replace = polish and moves.replace > 0 and settings.max_move is None
        self._may_regraft = moves.tail > 0 and settings.max_move is None
        self._proposals_left = 2**62 if settings.max_proposals is None else settings.max_proposals
        self._grown: dict[int, list[Point]] = {}
        searcher.begin_stage(limit, random.getrandbits(64))

    def greedy_end(self, start: Point) -> Point:
        """The best network that greedy steps lead to, which is the same in every run."""
        return self._ascent(self._ascend, start).end

    def search(
        self, start: Point, proposal: Point | None, escape: float, usual: Point | None = None
    ) -> Point:
        """Adds the best reticulation edge to the last stage's best, and improves the result.

        All runs ascend from `usual`. A start that differs from it only in detail needs no full
        ascent of its own. `escape` is the share of the usual escapes that the stage makes.
        """
        searcher = self._searcher
        ascent = self._ascent(self._ascend, usual or start)
        best = ascent.end
        if usual and (own := climb(searcher, start)).fingerprint != usual.fingerprint:
            # Named hybrids give each run a start of its own, which is worth a whole ascent.
            alike = self._limit == 0 or start.fingerprint == usual.fingerprint
            if alike and own.reticulations == self._limit:
                best = self._or_better(ascent, best, climb(searcher, own, radius=2))
            elif abs(own.score - usual.score) < TUNING.detail * (best.score - usual.score):
                found = additions(searcher, own, self._breadth.shortlist, self._may_add)
                best = best_of([best, *map(self._climb_new_path, found)])
            else:
                ascent = self._ascent(self._ascend, own)
                best = ascent.end
        if proposal:
            best = self._or_better(ascent, best, climb(searcher, proposal))
        if escape:
            best = self._escape(best, max(best.score - start.score, searcher.unit), ascent, escape)
        return best

    def _or_better(self, ascent: Ascent, best: Point, other: Point) -> Point:
        return self._ascent(self._settle, other, ascent).end if self._beats(other, best) else best

    def _ascent(
        self, step: Callable[[Point], Point], point: Point, after: Ascent | None = None
    ) -> Ascent:
        """The step, made with the memory of `after` and with nothing that is this run's own."""
        searcher, shared = self._searcher, self._shared
        standardised = partial(searcher.standardised, point)
        point = shared.get(("standardised", searcher.unit, point.identity), standardised)
        key = (
            step.__name__,
            self._limit,
            self._may_replace,
            searcher.unit,
            point.identity,
            after and after.key,
        )

        def work() -> Point:
            self._grown = dict(after.grown if after else {})
            searcher.recall(
                after and after.memory, (point.fingerprint + self._settings.seed) % 2**64
            )
            return step(searcher.keep(point))

        ascent = shared.get(key, lambda: Ascent(key, *searcher.recorded(work), self._grown))
        searcher.recall(ascent.memory, self._random.getrandbits(64))
        return ascent

    def _ascend(self, start: Point) -> Point:
        start = climb(self._searcher, start)
        return self._settle(best_of([start, *(self._grow(start) if self._may_add else [])]))

    def _settle(self, point: Point) -> Point:
        point = climb(self._searcher, self._polish(point), radius=2, everywhere=True)
        point = cross_plateaus(self._searcher, point)
        while self._may_regraft:
            found = regrafts(self._searcher, point, self._breadth.shortlist, TUNING.regrafts)
            better = best_of([point, *map(self._climb_new_path, found)])
            if not self._beats(better, point):
                break
            point = better
        return self._polish(point)

    def _beats(self, point: Point, rival: Point) -> bool:
        return point.score > rival.score + self._searcher.least_step

    def _climb_new_path(self, point: Point) -> Point:
        return climb(self._searcher, point, new_paths=True)

    def _grow(
        self, point: Point, width: float = TUNING.rough, following: Iterable[Point] = ()
    ) -> list[Point]:
        if point.fingerprint not in self._grown:
            beam = round(width * self._breadth.beam)
            fresh = (each for each in following if each.fingerprint not in self._grown)
            found = additions(self._searcher, point, self._breadth.shortlist, beam, 0, fresh)
            self._grown[point.fingerprint] = [self._climb_new_path(each) for each in found]
        return self._grown[point.fingerprint]

    def _polish(
        self, point: Point, rival: Point | None = None, width: float = TUNING.rough
    ) -> Point:
        """Moves each reticulation edge to its best place, until none moves or it meets a rival."""
        while self._may_replace and (rival is None or self._beats(rival, point)):
            room = [point] if self._may_add and point.reticulations < self._limit else []
            reduced = room + self._without_one_edge(point)
            while reduced:
                better = best_of([point, *self._grow(reduced.pop(0), width, reduced)])
                if self._beats(better, point):
                    point = better
                    break
            else:
                break
        return point

    def _lower_peaks(self, ascent: Ascent, least: float, most: float) -> list[Point]:
        """The ends of its climbs that fall short by so much, one for each score."""
        ends = (end for ends in ascent.grown.values() for end in ends)
        lower = (end for end in ends if least < ascent.end.score - end.score < most)
        return list({round(end.score / self._searcher.unit): end for end in lower}.values())

    def _from_lower_peak(self, peak: Point, ascent: Ascent) -> Point:
        def polish_lower_peak(point: Point) -> Point:
            return self._polish(point, ascent.end, TUNING.lower_peak_beam)

        return self._ascent(polish_lower_peak, peak, ascent).end

    def _without_one_edge(self, point: Point) -> list[Point]:
        found = removals(self._searcher, point)
        return [each for each, _ in found if each.reticulations == point.reticulations - 1]

    def _escape(self, best: Point, gain: float, ascent: Ascent, effort: float) -> Point:
        """Leaves `best` and climbs again until that keeps failing. `gain` sets the temperature."""
        searcher = self._searcher
        same = max(TUNING.same_peak_steps * searcher.least_step, TUNING.same_peak_share * gain)
        detail, near = TUNING.detail * gain, TUNING.near_peak * gain
        confidence, polishes = 0.0, 1
        enough = self._breadth.escapes * self._settings.patience / 100
        needed = effort * enough
        if effort < 1 and (peaks := self._lower_peaks(ascent, detail, near)):
            point = self._from_lower_peak(self._random.choice(peaks), ascent)
            best = self._or_better(ascent, best, point)
        # Of two kinds of escape, rebuilding goes further, so a brief search starts with it.
        for turn in count(effort < 1):
            if confidence >= needed or self._proposals_left <= 0:
                break
            rebuild = turn % 2 and best.reticulations and self._may_replace
            point = self._rebuild(best) if rebuild else self._anneal(best, gain)
            if detail < best.score - point.score < near:
                point = climb(searcher, point, radius=2)
                if polishes and detail < best.score - point.score:
                    point, polishes = self._from_lower_peak(point, ascent), polishes - 1
            if point.score > best.score + same:
                confidence, needed, polishes = 0, TUNING.rough * enough, TUNING.rough_polishes
            elif point.score > best.score - same:
                confidence += 1
            else:
                confidence += TUNING.confidence_from_lower_peak
            if self._beats(point, best):
                best = point
                if point.score > ascent.end.score + detail:
                    ascent = self._ascent(self._settle, point, ascent)
                    best = ascent.end
        return best

    def _anneal(self, point: Point, gain: float) -> Point:
        proposals = min(
            round(TUNING.annealing_length * self._breadth.proposals), self._proposals_left
        )
        self._proposals_left -= proposals
        hot = gain * 10 ** self._random.uniform(*TUNING.heat_exponents)
        hot *= not self._settings.hill_climb
        searcher = self._searcher
        return climb(searcher, anneal(searcher, point, proposals, hot, hot / TUNING.cooling))

    def _rebuild(self, best: Point) -> Point:
        """Removes some reticulation edges, and adds good ones that need not be the best."""
        searcher, point, random = self._searcher, best, self._random
        for _ in range(random.randint(1, min(TUNING.rebuild_removals, best.reticulations))):
            point = without_random_edge(searcher, point)
        point = climb(searcher, shake(searcher, point, random.randint(0, TUNING.rebuild_moves)))
        shortlist = round(TUNING.rebuild_shortlist * self._breadth.shortlist)
        for _ in range(best.reticulations - point.reticulations):
            rank = random.randint(1, TUNING.rebuild_rank)
            found = additions(
                searcher, point, shortlist, rank, random.uniform(*TUNING.rebuild_blur)
            )
            if not found:
                return best
            point = climb(searcher, found[-1])
        return point
