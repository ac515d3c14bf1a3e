from collections.abc import Container

from phylonet_py._core.control import Control
from phylonet_py._core.criterion import Criterion
from phylonet_py._core.net import Binary
from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees

class Clades:
    species_count: int
    def __init__(self, trees: GeneTrees, species_of_taxon: Ints, species_count: int) -> None: ...

class Parsimony(Criterion):
    def __init__(self, data: Clades, control: Control) -> None: ...
    def count(
        self, network: Binary, free_edges: Container[int], counted_edge: int = ...
    ) -> tuple[float, float]: ...
