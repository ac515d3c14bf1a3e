from typing import final

from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py._core.support.control import Control
from phylonet_py.model.arrays import Floats

@final
class PseudoLikelihood(SmoothCriterion):
    def __init__(self, counts: Floats, max_length: float, control: Control) -> None: ...
    def probabilities(self) -> Floats: ...
    def class_probabilities(self) -> Floats: ...
