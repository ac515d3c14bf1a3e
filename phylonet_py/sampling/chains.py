"""Metropolis-coupled chains (Geyer 1991), which learn their jumps until the burn-in ends."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from random import Random

import numpy as np

from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.chain import MOVES, Chain
from phylonet_py._core.sampling.posterior import Posterior
from phylonet_py.sampling.modes import Modes
from phylonet_py.sampling.results import MoveCount
from phylonet_py.sampling.settings import ChainSettings

# Relative. Most moves keep the topology, whose likelihood is then already compiled.
MOVE_WEIGHTS = {
    "length": 40.0,
    "slide": 14.0,
    "gamma": 10.0,
    "jump": 20.0,
    "swap": 2.0,
    "near tail": 4.0,
    "far tail": 1.0,
    "near head": 2.0,
    "far head": 1.0,
    "flip": 1.0,
    "add": 3.0,
    "delete": 3.0,
}
_BLOCK = 100  # iterations between exchanges of temperature, as in PhyloNet
_LESSONS = 4  # times that the jumps are revised during the burn-in
# A mode costs some hundreds of evaluations, so short chains get few.
_ITERATIONS_PER_MODE = 4_000
_MOST_MODES = 400
_SECONDS_WORTH_THREADS = 0.002  # of one block


class Chains:
    """`chains[i]` is at temperature i. Each has its own posterior and random stream."""

    def __init__(
        self, posteriors: Sequence[Posterior], starts: Sequence[Point], settings: ChainSettings
    ) -> None:
        self._settings = settings
        self._random = Random(int(settings.seed) % 2**64)
        self.chains = [
            Chain(posterior, start, MOVE_WEIGHTS, self._random.getrandbits(64))
            for posterior, start in zip(posteriors, starts, strict=True)
        ]
        for chain, temperature in zip(self.chains, settings.temperatures, strict=True):
            chain.coldness = 1 / temperature
        self._tallies = np.zeros((len(self.chains), len(MOVES), 3), dtype=np.int64)
        self._modes = Modes(posteriors[0])
        self._room = min(settings.iterations // _ITERATIONS_PER_MODE, _MOST_MODES)
        self._visits: Counter[int] = Counter()
        self._visited: dict[int, Point] = {}
        self._block_seconds = 0.0

    def moves(self) -> dict[str, MoveCount]:
        """At the first temperature."""
        counts = self._tallies[0].tolist()
        return {name: MoveCount(*row) for name, row in zip(MOVES, counts, strict=True)}

    def run(self, candidates: Iterable[list[Point]], pool: Executor | None) -> Iterator[int]:
        """Yields the iterations done, at each sample and at least once a block.

        `candidates` gives good networks with no reticulation, then with one, and so on.
        """
        settings = self._settings
        lessons = {settings.burn_in * (part + 1) // _LESSONS for part in range(_LESSONS)}
        if self._room:
            self._study(candidates)
            self._learn(self._room // 2 if settings.burn_in else self._room)
        done = 0
        while done < settings.iterations:
            count = min(
                _BLOCK - done % _BLOCK,
                settings.sample_every - done % settings.sample_every,
                min(lessons - {0} or {settings.iterations}) - done,
            )
            self._advance(count, pool)
            done += count
            if done % _BLOCK == 0 and len(self.chains) > 1:
                self._exchange()
            if done <= settings.burn_in and self._room:
                self._note_visits()
            if done in lessons:
                lessons.remove(done)
                if self._room:
                    self._learn(round(self._room * (1 + done / settings.burn_in) / 2))
            yield done

    def _advance(self, count: int, pool: Executor | None) -> None:
        began = time.perf_counter()
        spread = pool.map if pool and self._block_seconds > _SECONDS_WORTH_THREADS else map
        list(spread(lambda chain, tally: chain.advance(count, tally), self.chains, self._tallies))
        self._block_seconds = time.perf_counter() - began

    def _exchange(self) -> None:
        """Offers each pair of neighbouring temperatures an exchange."""
        order = sorted(range(len(self.chains)), key=self._settings.temperatures.__getitem__)
        for cooler, hotter in zip(order[-2::-1], order[:0:-1], strict=True):
            one, other = self.chains[cooler], self.chains[hotter]
            ratio = (one.coldness - other.coldness) * (other.likelihood - one.likelihood)
            if self._random.random() < math.exp(min(ratio, 0)):
                one.coldness, other.coldness = other.coldness, one.coldness
                self.chains[cooler], self.chains[hotter] = other, one

    def _study(self, candidates: Iterable[list[Point]]) -> None:
        """Stops at the first number of reticulations that is worse than the one before."""
        for points in candidates:
            before = self._modes.best_evidence
            self._modes.add(points)
            if self._modes.best_evidence == before:
                break

    def _note_visits(self) -> None:
        point = self.chains[0].point()
        self._visits[point.fingerprint] += 1
        self._visited[point.fingerprint] = point

    def _learn(self, room: int) -> None:
        modes, chain = self._modes, self.chains[0]
        # A chain can only jump away from a topology that it could jump back to.
        modes.add(each.point() for each in self.chains)
        visited = (self._visited[fingerprint] for fingerprint, _ in self._visits.most_common())
        modes.add(visited, (len(modes) + room) / 2)
        modes.explore(chain.neighbours, room)
        jumps = modes.jumps()
        for each in self.chains:
            each.jumps = jumps
