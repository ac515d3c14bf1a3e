from typing import final

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.likelihood.timed_trees import TimedTrees
from phylonet_py._core.network.net import Binary
from phylonet_py._core.support.control import Control
from phylonet_py.model.arrays import Floats

@final
class GeneTreeDensity(Criterion):
    unit: float
    def __init__(self, data: TimedTrees, control: Control) -> None: ...
    def log_densities(self, network: Binary, spans: list[tuple[float, float]]) -> Floats: ...
    def fitted(
        self, network: Binary, kicks: int, seed: int
    ) -> list[tuple[float, float, float]]: ...
