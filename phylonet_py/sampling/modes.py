"""The best topologies known, each with a Laplace approximation from which chains can jump.

Networks that fit equally well are often parted by valleys that local moves do not cross. Jumps are
Metropolis-Hastings moves, so a poor or missing approximation costs efficiency and nothing else.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.jumps import Jumps
from phylonet_py._core.sampling.posterior import Posterior
from phylonet_py.model.arrays import Floats

_NEWTON_STEPS = 30
_STEP_SIZES = np.array([1, 0.5, 0.2, 0.05, 0.01])[:, None]
_LONGEST_STEP = 3.0  # in one logit
_LARGEST_LOGIT = 30.0  # beyond it a value rounds to 1
_DIFFERENCE = 1e-4  # for the curvature
_LEAST_CURVATURE = 0.3  # the prior alone gives 0.5
_SMALL_GAIN = 0.01
# A topology so many log units behind the best is not fitted further, or not explored. Most of
# those have a needless reticulation, which makes them and their neighbours the dearest to compile.
_HOPELESS = 20.0
_UNPROMISING = 7.0
# Of the logistic draws: between 0.57, which fits a normal, and 0.71, which fits the bare prior.
_SPREAD = 0.6


class Mode(NamedTuple):
    point: Point
    centre: Floats  # the logits of the point
    curvature: Floats
    evidence: float  # the log of the topology's posterior mass, up to a constant


class Modes:
    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior
        self._modes: dict[int, Mode] = {}
        self._explored: set[int] = set()
        self.best_evidence = -math.inf

    def __len__(self) -> int:
        return len(self._modes)

    def add(self, points: Iterable[Point], room: float = math.inf) -> None:
        """Those with new topologies, until there are `room` modes."""
        for point in points:
            key = self._posterior.key(point)
            if len(self) < room and key is not None and key not in self._modes:
                self._modes[key] = self._approximate(point)
                self.best_evidence = max(self.best_evidence, self._modes[key].evidence)

    def explore(self, neighbours: Callable[[Point], list[Point]], room: int) -> None:
        """Adds the neighbours of the best modes, best first, until there are `room` modes."""
        while len(self) < room and (waiting := self._modes.keys() - self._explored):
            key = max(waiting, key=lambda key: self._modes[key].evidence)
            if self._modes[key].evidence < self.best_evidence - _UNPROMISING:
                break
            self._explored.add(key)
            self.add(neighbours(self._modes[key].point), room)

    def jumps(self) -> Jumps | None:
        if not self._modes:
            return None
        modes = list(self._modes.values())
        mass = np.exp(
            np.maximum([mode.evidence - self.best_evidence for mode in modes], -_HOPELESS)
        )
        # Flatter than the masses, which may be underestimates; but no waste on negligible ones.
        shares = np.minimum(mass**0.7, 4 * mass)
        factors = [np.linalg.cholesky(mode.curvature).T.copy() / _SPREAD for mode in modes]
        rows = zip(modes, factors, shares / shares.sum(), strict=True)
        return Jumps(self._posterior, [(m.point, m.centre, f, share) for m, f, share in rows])

    def _approximate(self, point: Point) -> Mode:
        """Newton's method, with the curvature made positive along each of its axes."""
        centre = self._posterior.logits(point).clip(-8, 8)
        offsets = _DIFFERENCE * np.eye(len(centre) + 1, len(centre), -1)
        for steps in range(_NEWTON_STEPS):
            heights, slopes = self._posterior.densities(point, centre + offsets)
            bends = (slopes[0] - slopes[1:]) / _DIFFERENCE
            sizes, axes = np.linalg.eigh(bends + bends.T)
            sizes = np.maximum(abs(sizes) / 2, _LEAST_CURVATURE)
            evidence = heights[0] + np.log(2 * np.pi / sizes).sum() / 2
            step = axes @ (slopes[0] @ axes / sizes)
            gain = step @ slopes[0] / 2
            hopeless = steps > 1 and evidence + 5 * gain < self.best_evidence - _HOPELESS
            if gain < _SMALL_GAIN or hopeless:
                break
            trials = centre + _STEP_SIZES * step / max(abs(step).max() / _LONGEST_STEP, 1)
            trials = trials.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
            reached, _ = self._posterior.densities(point, trials)
            if not reached.max() > heights[0]:
                break
            centre = trials[reached.argmax()]
        return Mode(self._posterior.at(point, centre), centre, axes * sizes @ axes.T, evidence)
