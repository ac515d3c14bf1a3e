from collections.abc import Container

from phylonet_py._core.control import Control
from phylonet_py._core.criterion import Criterion
from phylonet_py._core.gene_clades import GeneClades
from phylonet_py._core.net import Binary

class Parsimony(Criterion):
    def __init__(self, data: GeneClades, control: Control) -> None: ...
    def count(
        self, network: Binary, free_edges: Container[int], trace: bool
    ) -> tuple[float, list[float]]: ...
