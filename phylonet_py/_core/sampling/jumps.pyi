from phylonet_py._core.network.point import Point
from phylonet_py._core.sampling.posterior import Posterior
from phylonet_py.model.arrays import Floats

class Jumps:
    def __init__(
        self, posterior: Posterior, modes: list[tuple[Point, Floats, Floats, float]]
    ) -> None: ...
