"""The full likelihood of gene-tree topologies."""

from typing import Any

from phylonet_py._core.likelihood.clade_splits import CladeSplits
from phylonet_py._core.likelihood.likelihood import FullLikelihood
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Breadth, ScoredNetwork
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.criteria.smooth import UNINFORMATIVE_LENGTH, SmoothScorer, within_cap
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap


class LikelihoodScorer(SmoothScorer):
    """Exact, and exponential in the worst case.

    A tree with polytomies counts for all its resolutions, one marked [&U] for all its rootings,
    and a locus of several trees for their weighted mean.
    """

    # On rough data a wide beam finds the best network more often than longer escapes do.
    breadth = Breadth(shortlist=40, beam=4, proposals=40, escapes=1)
    sums_over_roots = True

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        super().__init__(trees, taxon_map)
        self._clades = CladeSplits(self.trees, self.species_of_taxon, len(self.species))

    def __reduce__(self) -> tuple[Any, ...]:
        return LikelihoodScorer, (self.loci,)

    def kernel(self, max_length: float, control: Control) -> FullLikelihood:
        return FullLikelihood(self._clades, max_length, control)

    def check(self, network: Network) -> None:
        # Compiling can take minutes, and the triples need nearly the same numbers.
        TripleScorer(self.loci.averaged()).check(network)

    def adopt(self, network: Network, merit: float, max_length: float) -> ScoredNetwork:
        # The kernel's score is exact, and compiling again would delay an interrupted run.
        edges = [
            edge
            if edge.length == UNINFORMATIVE_LENGTH
            else edge._replace(length=within_cap(edge.length or 0.0, max_length))
            for edge in network.edges
        ]
        return ScoredNetwork(Network(network.labels, edges), merit)
