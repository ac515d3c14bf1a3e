"""What runs find, and their merger into one ranking."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from phylonet_py._core.network.point import Point
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.tuning import TUNING

_ROUNDING = 1e-12


@dataclass(frozen=True)
class RunResult:
    """The run's best few networks, and its best for each number of reticulations."""

    networks: list[ScoredNetwork]
    seconds: float
    finished: bool = True
    numbers: tuple[float, ...] = ()  # whatever else a task of another kind has to tell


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


class _Entry(NamedTuple):
    merit: float  # higher is better
    tie_rank: int
    fingerprint: int
    found: ScoredNetwork


class Ranking:
    """Collects networks. Neither their order of arrival nor rounding decides between ties."""

    def __init__(self, scorer: Scorer, keep: int) -> None:
        self._scorer = scorer
        self._keep = max(keep, 1)
        self._levels: dict[int, list[_Entry]] = {}

    def __bool__(self) -> bool:
        return bool(self._levels)

    def add(self, networks: Iterable[ScoredNetwork]) -> None:
        arrived = defaultdict(list)
        for found in networks:
            fingerprint = Point(found.network, self._scorer.species_index, False).fingerprint
            merit, rank = self._scorer.sign * found.score, self._scorer.tie_rank(found.network)
            entry = _Entry(merit, rank, fingerprint, found)
            arrived[found.reticulations].append(entry)
        for reticulations, entries in arrived.items():
            distinct: dict[int, _Entry] = {}
            for entry in (*self._levels.get(reticulations, ()), *entries):
                if entry.merit >= distinct.get(entry.fingerprint, entry).merit:
                    distinct[entry.fingerprint] = entry
            self._levels[reticulations] = _ranked(distinct.values())[: self._keep]

    def best(self, max_reticulations: int | None = None) -> list[ScoredNetwork]:
        """Best first, without networks that only tie with a simpler one."""
        kept: list[_Entry] = []
        for reticulations, level in sorted(self._levels.items()):
            if max_reticulations is not None and reticulations > max_reticulations:
                break
            simpler = max((entry.merit for entry in kept), default=None)
            kept += [
                entry
                for entry in level
                if simpler is None
                or abs(entry.merit - simpler) >= least_gain(self._scorer, simpler)
            ]
        sign = self._scorer.sign
        return [e.found._replace(score=sign * e.merit) for e in _ranked(kept)[: self._keep]]

    def contenders(self) -> list[ScoredNetwork]:
        """The best few for each number of reticulations."""
        return [entry.found for level in self._levels.values() for entry in level]

    def result(self, max_reticulations: int, seed: int, finished: bool = True) -> SearchResult:
        stages = range(min(self._levels), max_reticulations + 1)
        return SearchResult(self.best(), {k: self.best(k) for k in stages}, seed, finished)


def least_gain(scorer: Scorer, score: float) -> float:
    """What a reticulation must be worth to stay, beside a score of this size."""
    return max(scorer.least_gain, TUNING.score_precision * abs(score))


def _ranked(entries: Iterable[_Entry]) -> list[_Entry]:
    """Best first. Scores that differ only by rounding become equal, and go by rank."""
    level: list[_Entry] = []
    for entry in sorted(entries, key=lambda entry: -entry.merit):
        tied = level and math.isclose(entry.merit, level[-1].merit, rel_tol=_ROUNDING)
        level.append(entry._replace(merit=level[-1].merit) if tied else entry)
    return sorted(level, key=lambda entry: (-entry.merit, entry.tie_rank, entry.fingerprint))
