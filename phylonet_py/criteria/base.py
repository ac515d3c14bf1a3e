"""What every criterion offers to users and to the search."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from phylonet_py._core.fitting.criterion import Criterion
from phylonet_py._core.support.control import Control
from phylonet_py.data.species import as_loci
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap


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
    """A criterion: digests loci once and scores any number of networks. Picklable and thread-safe.

    A subclass gives `score`, `kernel` and `present`. The rest has defaults that it may better.
    """

    # The search maximises `sign * score`.
    sign: ClassVar[int] = 1
    breadth: ClassVar[Breadth] = Breadth()
    # How it is searched; a key of search/strategies.py.
    strategy: ClassVar[str] = "staged"
    # Whether a tree marked [&U] counts for all its rootings.
    sums_over_roots: ClassVar[bool] = False
    needs_lengths: ClassVar[bool] = False
    # With fewer species, a fit is quicker than waking a thread.
    species_for_helpers: ClassVar[int] = 0

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        self.loci = loci = as_loci(trees, taxon_map, keep_lengths=self.needs_lengths)
        self.trees, self.species = loci.trees, loci.species
        self.species_of_taxon, self.species_index = loci.species_of_taxon, loci.species_index
        # What one locus weighs, if less than 1. Thresholds on the score shrink with it.
        self.weight_scale = min(float(loci.weights.sum()) / max(loci.count, 1), 1.0) or 1.0
        # What turns a score into a sum over these loci, where it is scaled to a fixed number.
        self.to_loci = 1.0
        # A reticulation must be worth this much to stay.
        self.least_gain = 0.01 * self.weight_scale

    @classmethod
    def of(cls, loci: Loci, threads: int | None = None, control: Control | None = None) -> "Scorer":
        """The criterion on these loci, which may be resampled. The rest is for counting them."""
        return cls(loci)

    def on(self, loci: Loci) -> "Scorer":
        """The same criterion on other loci of these species."""
        return self.of(loci, 1)

    @property
    def guide(self) -> "Scorer | None":
        """The pseudo-likelihood that leads its search, if it holds one of its own."""
        return None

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

    def fit(
        self,
        network: Network,
        *,
        max_length: float = 30.0,
        restarts: int = 5,
        seed: int = 0,
        control: Control | None = None,
    ) -> ScoredNetwork:
        """The topology with its best lengths and gammas, if the criterion has any."""
        return self.present(network, max_length)

    def settle(self, network: Network, max_length: float, control: Control) -> list[ScoredNetwork]:
        """A better fit of a search's result, where the kernel only approximates the criterion."""
        return []

    def tie_rank(self, network: Network) -> int:
        """Of two networks with one score, that of lower rank comes first."""
        return 0

    def locus_leads(self, ours: Floats, theirs: Floats) -> Floats:
        """The differences of two networks' `locus_scores`, in log units of the loci."""
        with np.errstate(invalid="ignore"):
            leads = self.to_loci * (ours - theirs)
        # A locus that either network cannot explain at all would decide alone.
        return np.where(np.isfinite(leads), leads, 0.0)

    def locus_scores(self, network: Network) -> Floats:
        """The score of one copy of each locus."""
        loci, known = self.loci, dict[object, float]()
        newicks = np.array(loci.trees.to_newick(numbers=self.needs_lengths), dtype=object)
        scores = np.zeros(len(loci))
        for locus in np.flatnonzero(loci.copies):
            one = loci.resampled((np.arange(len(loci)) == locus).astype(np.int64))
            key = *newicks[loci.of_tree == locus], *one.trees.weights, *one.trees.unrooted
            if key not in known:
                known[key] = self.on(one).score(network)
            scores[locus] = known[key]
        return scores
