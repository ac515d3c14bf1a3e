import numpy as np
from numpy.typing import NDArray

from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees

def gene_clusters(trees: GeneTrees, cluster_of_taxon: list[int], unrooted: bool) -> set[int]: ...
def cluster_costs(
    trees: GeneTrees, bit_of_taxon: Ints, clusters: NDArray[np.uint64], unrooted: bool
) -> Floats: ...
