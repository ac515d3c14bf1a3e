"""What runs find, and their merger into one ranking."""

from collections.abc import Iterable
from dataclasses import dataclass

from phylonet_py.criteria.base import ScoredNetwork, Scorer


@dataclass(frozen=True)
class RunResult:
    """The run's best few networks, and its best for each number of reticulations."""

    networks: list[ScoredNetwork]
    seconds: float
    finished: bool = True


@dataclass(frozen=True)
class SearchResult:
    networks: list[ScoredNetwork]  # distinct, best first
    ranked_by_reticulations: dict[int, list[ScoredNetwork]]  # likewise, with at most k
    seed: int
    finished: bool = True  # False if these are only the best so far

    @property
    def by_reticulations(self) -> dict[int, ScoredNetwork]:
        """For each k, the best network with at most k reticulations."""
        return {k: ranked[0] for k, ranked in self.ranked_by_reticulations.items()}

    @property
    def best(self) -> ScoredNetwork:
        return self.networks[0]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `result` holds the best networks so far."""

    def __init__(self, result: SearchResult) -> None:
        super().__init__()
        self.result = result


class Ranking:
    """Collects networks. The order of arrival decides only between exactly equal scores."""

    def __init__(self, scorer: Scorer, keep: int) -> None:
        self._sign = scorer.sign
        self._least_gain = scorer.least_gain
        self._keep = max(keep, 1)
        self._levels: dict[int, list[ScoredNetwork]] = {}

    def __bool__(self) -> bool:
        return bool(self._levels)

    def add(self, networks: Iterable[ScoredNetwork]) -> None:
        for found in networks:
            level = self._levels.setdefault(found.reticulations, [])
            if len(level) >= self._keep and self._merit(found) <= self._merit(level[-1]):
                continue
            twin = next((old for old in level if old.network.same_topology(found.network)), None)
            if twin is not None:
                if self._merit(found) <= self._merit(twin):
                    continue
                level.remove(twin)
            level.append(found)
            level.sort(key=self._merit, reverse=True)
            del level[self._keep :]

    def best(self, max_reticulations: int | None = None) -> list[ScoredNetwork]:
        """Best first, without networks that only tie with a simpler one."""
        ranked: list[ScoredNetwork] = []
        for reticulations, level in sorted(self._levels.items()):
            if max_reticulations is not None and reticulations > max_reticulations:
                break
            simpler = max(map(self._merit, ranked), default=-float("inf"))
            ranked += [f for f in level if abs(self._merit(f) - simpler) >= self._least_gain]
        return sorted(ranked, key=self._merit, reverse=True)[: self._keep]

    def contenders(self) -> list[ScoredNetwork]:
        """The best few for each number of reticulations."""
        return [found for level in self._levels.values() for found in level]

    def result(self, max_reticulations: int, seed: int, finished: bool = True) -> SearchResult:
        stages = range(min(self._levels), max_reticulations + 1)
        return SearchResult(self.best(), {k: self.best(k) for k in stages}, seed, finished)

    def _merit(self, found: ScoredNetwork) -> float:
        return self._sign * found.score
