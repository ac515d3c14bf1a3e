from typing import final

from phylonet_py._core.clade_splits import CladeSplits
from phylonet_py._core.control import Control
from phylonet_py._core.fitter import SmoothCriterion

@final
class FullLikelihood(SmoothCriterion):
    def __init__(self, clades: CladeSplits, max_length: float, control: Control) -> None: ...
