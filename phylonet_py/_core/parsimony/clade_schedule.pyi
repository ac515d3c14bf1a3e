from typing import final

from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees

@final
class CladeSchedule:
    def __init__(self, trees: GeneTrees, species_of_taxon: Ints, species_count: int) -> None: ...
