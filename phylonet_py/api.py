"""Everything that `import phylonet_py` offers."""

from phylonet_py.analysis.simulation import simulate_gene_trees
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.errors import Cancelled, InputError, LimitError, PhyloNetError
from phylonet_py.formats.tree_files import read_gene_trees, read_networks
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Edge, Network
from phylonet_py.prepare.outgroup import root_on_outgroup
from phylonet_py.prepare.pruning import collapse, keep_taxa

__all__ = [
    "Cancelled",
    "Edge",
    "GeneTrees",
    "InputError",
    "LimitError",
    "Network",
    "PhyloNetError",
    "ScoredNetwork",
    "Scorer",
    "collapse",
    "keep_taxa",
    "read_gene_trees",
    "read_networks",
    "root_on_outgroup",
    "simulate_gene_trees",
]
