"""Parsimony: the fewest extra lineages with which a network holds the gene trees."""

import numpy as np

from phylonet_py._core.network.net import Binary
from phylonet_py._core.parsimony.gene_clades import GeneClades
from phylonet_py._core.parsimony.parsimony import Parsimony
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Breadth, ScoredNetwork, Scorer
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import TaxonMap


class ParsimonyScorer(Scorer):
    """Scores are weighted extra lineages, so lower is better.

    Polytomies of the gene trees resolve freely. The trees of one locus share its weight equally.
    """

    sign = -1
    # New edges are ranked by the pseudo-likelihood, which often disagrees; counts are cheap.
    breadth = Breadth(shortlist=100, beam=4)

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        super().__init__(trees, taxon_map)
        weighted = self.trees
        if weighted.locus is not None:
            _, locus, sizes = np.unique(weighted.locus, return_inverse=True, return_counts=True)
            weighted = weighted.with_weights(weighted.weights / sizes[locus])
        self._clades = GeneClades(weighted, self.species_of_taxon, len(self.species))

    def score(self, network: Network) -> float:
        """Lengths and gammas are ignored, except that a reticulation edge of length 0 is free."""
        return self._count(network)[0]

    def kernel(self, max_length: float, control: Control) -> Parsimony:
        return Parsimony(self._clades, control)

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        """Without lengths. A gamma is the share of the lineages that must take its edge."""
        bare = Network(network.labels, [Edge(edge.parent, edge.child) for edge in network.edges])
        total, bound = self._count(bare, trace=True)
        entering = np.bincount([edge.child for edge in bare.edges], bound[: len(bare.edges)])
        edges = list(bare.edges)
        for place, edge in enumerate(edges):
            if edge.child in bare.hybrids:
                both = float(entering[edge.child])
                edges[place] = edge._replace(gamma=bound[place] / both if both else 0.5)
        return ScoredNetwork(Network(bare.labels, edges), total)

    def _count(self, network: Network, trace: bool = False) -> tuple[float, list[float]]:
        binary = Binary(network, self.species_index)
        # The edges that only resolve a polytomy come last.
        free = set(range(len(network.edges), len(binary.network.edges)))
        for place, edge in enumerate(network.edges):
            if edge.length == 0 and edge.child in network.hybrids:
                free.add(place)
        return Parsimony(self._clades, Control()).count(binary, free, trace)
