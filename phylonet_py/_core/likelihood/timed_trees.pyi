from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees

def tree_shapes(trees: GeneTrees) -> Floats: ...

class TimedTrees:
    species_count: int
    def __init__(
        self,
        trees: GeneTrees,
        species_of_taxon: Ints,
        species_count: int,
        locus_sizes: Ints,
        locus_weights: Floats,
    ) -> None: ...
    def first_coalescences(self) -> tuple[Floats, Ints]: ...
