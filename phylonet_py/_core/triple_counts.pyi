from phylonet_py._core.control import Control
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees

class TripleWalk:
    def __init__(
        self,
        trees: GeneTrees,
        species_of_taxon: Ints,
        species: int,
        normalize: bool,
        control: Control,
    ) -> None: ...
    def add_counts(self, table: Floats, weights: Floats, part: int, parts: int) -> None: ...
    def score_splits(self, logs: Floats) -> Floats: ...
    def identify_splits(self) -> tuple[Ints, Ints]: ...
