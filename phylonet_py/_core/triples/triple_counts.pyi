from typing import final

from phylonet_py._core.support.control import Control
from phylonet_py._core.trees.forest import Forest
from phylonet_py.model.arrays import Floats, Ints

@final
class TripleWalk:
    def __init__(
        self,
        forest: Forest,
        species_of_taxon: Ints,
        species: int,
        normalize: bool,
        control: Control,
    ) -> None: ...
    def add_counts(self, table: Floats, weights: Floats, part: int, parts: int) -> None: ...
    def add_split_counts(self, table: Floats, weights: Floats) -> None: ...
    def score_splits(self, logs: Floats) -> Floats: ...
    def identify_splits(self) -> tuple[Ints, Ints]: ...
