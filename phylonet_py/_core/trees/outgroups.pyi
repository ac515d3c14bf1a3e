from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees

class Outcome(IntEnum):
    UNROOTED = 0
    SEPARATED = 1
    LARGEST = 2
    TIED = 3

def root_on_outgroup(
    trees: GeneTrees, tier: Ints, rank: Ints, prune: bool
) -> tuple[dict[str, Any], NDArray[np.uint8]]: ...
