from typing import final

from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py._core.likelihood.clade_splits import CladeSplits
from phylonet_py._core.support.control import Control

@final
class FullLikelihood(SmoothCriterion):
    def __init__(self, clades: CladeSplits, max_length: float, control: Control) -> None: ...
