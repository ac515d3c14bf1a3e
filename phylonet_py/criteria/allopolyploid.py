"""Parsimony for allopolyploids: the fewest extra lineages on a network's multi-labelled tree."""

from fractions import Fraction
from math import gcd, lcm
from typing import Any

import numpy as np

from phylonet_py._core.network.net import Binary
from phylonet_py._core.parsimony.allopolyploid import AllopolyploidParsimony
from phylonet_py._core.parsimony.clade_schedule import CladeSchedule
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import Breadth, ScoredNetwork, Scorer
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.taxon_map import TaxonMap


class AllopolyploidScorer(Scorer):
    """Scores are weighted extra lineages, so lower is better.

    Each allele may belong to any copy of its species, and lineages in different copies of an edge
    are not extra to each other. Gene trees are read as by ParsimonyScorer.
    """

    sign = -1
    # The best hybrid is often no clade of the best tree, and only escapes find those.
    breadth = Breadth(shortlist=60, beam=2, escapes=10)

    def __init__(self, trees: TreesLike, taxon_map: TaxonMap | None = None) -> None:
        super().__init__(trees, taxon_map)
        shares = self.trees.weights
        if self.trees.locus is not None:
            shares = shares / np.bincount(self.loci.of_tree)[self.loci.of_tree]
        weighted = self.trees.with_weights(shares)
        self._schedule = CladeSchedule(weighted, self.species_of_taxon, len(self.species))
        self._tie_break = 0.9 * _least_difference(shares)

    def __reduce__(self) -> tuple[Any, ...]:
        return AllopolyploidScorer, (self.loci,)

    def score(self, network: Network, control: Control | None = None) -> float:
        """An edge into a reticulation counts only if its length is above 0."""
        binary = Binary(network, self.species_index)
        free = {
            place
            for place, edge in enumerate(binary.network.edges)
            if place >= len(network.edges)
            or (not edge.length and edge.child in binary.network.hybrids)
        }
        return self.kernel(0, control or Control()).count(binary, free)

    def kernel(self, max_length: float, control: Control) -> AllopolyploidParsimony:
        return AllopolyploidParsimony(self._schedule, self._tie_break, control)

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        """The topology alone."""
        bare = Network(network.labels, [Edge(edge.parent, edge.child) for edge in network.edges])
        return ScoredNetwork(bare, self.score(bare))

    def tie_rank(self, network: Network) -> int:
        """The leaves of the multi-labelled tree: one for each path from the root to a leaf."""
        paths = [1] * len(network.labels)
        for node in range(1, len(paths)):
            paths[node] = sum(paths[edge.parent] for edge in network.edges_above[node])
        return sum(paths[leaf] for leaf in network.leaves)


def _least_difference(weights: Floats) -> float:
    """Two counts are equal or differ by this much: the weights' greatest common divisor."""
    largest = float(weights.max(initial=0)) or 1.0
    ratios = [Fraction(ratio).limit_denominator(10**6) for ratio in np.unique(weights / largest)]
    denominator = 1
    for ratio in ratios:
        if (denominator := lcm(denominator, ratio.denominator)) > 10**9:
            return largest / 10**9
    return largest * gcd(*(int(ratio * denominator) for ratio in ratios)) / denominator
