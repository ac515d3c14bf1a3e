from collections.abc import Callable, Sequence
from typing import final

from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py._core.network.point import Point
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network

@final
class Posterior:
    def __init__(
        self,
        criterion: SmoothCriterion,
        max_reticulations: int,
        poisson_mean: float,
        allowance: Callable[[int], int] | None = None,
        rescore: tuple[Sequence[str], Callable[[Network], float]] | None = None,
    ) -> None: ...
    def key(self, point: Point) -> int | None: ...
    def logits(self, point: Point) -> Floats: ...
    def densities(self, point: Point, logits: Floats) -> tuple[Floats, Floats]: ...
    def at(self, point: Point, logits: Floats) -> Point: ...
