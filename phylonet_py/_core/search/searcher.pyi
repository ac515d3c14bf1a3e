from collections.abc import Sequence

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.network.point import Point
from phylonet_py.search.settings import SearchSettings

class Searcher:
    unit: float
    least_step: float
    def __init__(
        self,
        criterion: Criterion,
        guide: Criterion,
        species: Sequence[str],
        settings: SearchSettings,
        threads: int,
        weight_scale: float = ...,
    ) -> None: ...
    def close(self) -> None: ...
    def kept(self) -> list[Point]: ...
    def begin_stage(self, max_reticulations: int, seed: int) -> None: ...
    def start(self, point: Point) -> Point: ...
    def without_length_cap(self, point: Point, rival: float = ...) -> float: ...
    def converge(self, point: Point) -> Point: ...
