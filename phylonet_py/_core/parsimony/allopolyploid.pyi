from collections.abc import Container
from typing import final

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.network.net import Binary
from phylonet_py._core.parsimony.clade_schedule import CladeSchedule
from phylonet_py._core.support.control import Control

@final
class AllopolyploidParsimony(Criterion):
    def __init__(self, schedule: CladeSchedule, tie_break: float, control: Control) -> None: ...
    def count(self, network: Binary, free_edges: Container[int]) -> float: ...
