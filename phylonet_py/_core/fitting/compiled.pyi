from typing import final

from numpy.typing import ArrayLike

from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network

@final
class CompiledNetwork:
    network: Network
    def __init__(
        self, criterion: SmoothCriterion, network: Network, species_index: dict[str, int]
    ) -> None: ...
    def score(self, lengths: ArrayLike | None = ..., gammas: ArrayLike | None = ...) -> float: ...
    def gradient(
        self, lengths: ArrayLike | None = ..., gammas: ArrayLike | None = ...
    ) -> tuple[Floats, Floats]: ...
    def fit(
        self, lengths: ArrayLike, gammas: ArrayLike
    ) -> tuple[list[float], list[float], float]: ...
    def informative(self) -> list[bool]: ...
