from typing import final

import numpy as np
from numpy.typing import NDArray

from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.jumps import Jumps
from phylonet_py._core.sampling.posterior import Posterior

MOVES: tuple[str, ...]

@final
class Chain:
    coldness: float
    jumps: Jumps | None
    guide: Posterior | None
    guide_scale: float
    def __init__(
        self, posterior: Posterior, start: Point, weights: dict[str, float], seed: int
    ) -> None: ...
    @property
    def likelihood(self) -> float: ...
    @property
    def prior(self) -> float: ...
    def point(self) -> Point: ...
    def advance(self, iterations: int, tally: NDArray[np.int64]) -> None: ...
    def neighbours(self, point: Point) -> list[Point]: ...
