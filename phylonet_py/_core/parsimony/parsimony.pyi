from collections.abc import Container

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.network.net import Binary
from phylonet_py._core.parsimony.gene_clades import GeneClades
from phylonet_py._core.support.control import Control

class Parsimony(Criterion):
    def __init__(self, data: GeneClades, control: Control) -> None: ...
    def count(
        self, network: Binary, free_edges: Container[int], trace: bool
    ) -> tuple[float, list[float]]: ...
