"""What every criterion offers to users and to the search."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.support.control import Control
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap, sampling


class ScoredNetwork(NamedTuple):
    network: Network
    score: float

    @property
    def reticulations(self) -> int:
        return self.network.reticulations


class Breadth(NamedTuple):
    """How widely the search looks, which depends on what a fit costs under the criterion."""

    shortlist: int = 24  # new reticulation edges that are fitted
    beam: int = 2  # how many of those are climbed from
    proposals: int = 80  # in one cooling
    escapes: float = 2  # how many must come back to the best network to end a stage


class Scorer(ABC):
    """Digests gene trees once and scores any number of networks. Picklable and thread-safe."""

    # The search maximises `sign * score`.
    sign: ClassVar[int] = 1
    # A reticulation must be worth this much to stay.
    least_gain: ClassVar[float] = 0.01
    breadth: ClassVar[Breadth] = Breadth()

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        self.trees = read_gene_trees(trees)
        self.taxon_map = taxon_map
        self.species, self.species_of_taxon = sampling(self.trees, taxon_map)
        self.species_index = {name: index for index, name in enumerate(self.species)}

    @abstractmethod
    def score(self, network: Network) -> float:
        """The score of the network as it is. It may hold taxa that were never sampled."""

    @abstractmethod
    def kernel(self, max_length: float, control: Control) -> Criterion:
        """A fresh workspace for one search."""

    @abstractmethod
    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        """A network from the search in the form that users get, with the score of that form."""

    def adopt(self, network: Network, merit: float, max_length: float) -> ScoredNetwork:
        """As `present`, for a network to which the kernel has just given `merit`."""
        return self.present(network, max_length)
