from typing import final

from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py._core.support.control import Control
from phylonet_py.model.arrays import Floats, Ints

@final
class Composite(SmoothCriterion):
    def __init__(
        self,
        triples: SmoothCriterion | None,
        subsets: Ints,
        counts: Floats,
        species: int,
        max_length: float,
        control: Control,
    ) -> None: ...
    def subset_probabilities(self) -> Floats: ...
