from typing import Any

from phylonet_py.model.arrays import Bools, Ints
from phylonet_py.model.gene_trees import GeneTrees

class Reconciler:
    def __init__(self, trees: GeneTrees, species_tree: GeneTrees, leaf_of_taxon: Ints) -> None: ...

class Rooter(Reconciler):
    def best_roots(self) -> tuple[Ints, Bools]: ...

class Refiner(Reconciler):
    def refine(self) -> dict[str, Any]: ...
