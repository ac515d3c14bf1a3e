import numpy as np
from numpy.typing import NDArray

from phylonet_py.model.arrays import Bools, Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees

def summed_distances(
    trees: GeneTrees, group_of_taxon: Ints, groups: int
) -> tuple[Floats, Floats]: ...
def census(
    trees: GeneTrees, species_of_taxon: Ints, species: int
) -> tuple[NDArray[np.uint8], Bools, Floats, Bools]: ...
