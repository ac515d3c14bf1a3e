"""Triples weighted against their redundancy.

All triples from three large clades hold about one observation a locus, yet count hundreds of
times. So each weighs (|A| |B| |C|)^-1/2, where A, B and C are the clades in which its species lie
where they part in a first tree. Weights that are fixed beforehand keep the estimate consistent.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from random import Random

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py.criteria.linkage import affinities, joined_tree
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.limits import require_memory
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network

# Both parts of the refined score are scaled to this many loci, for each species, and rounded to
# this grain. Neither the scale of the weights nor the order of the trees then changes one bit.
NOMINAL_LOCI = 1000
GRAIN = 2.0**-20


class BalancedTriples(TripleScorer):
    def __init__(self, plain: TripleScorer) -> None:
        vars(self).update(vars(copy(plain)))
        self.weight_scale, self.least_gain = 1.0, 0.01
        self.to_loci = float(self.trees.weights.sum()) / NOMINAL_LOCI
        require_memory(plain.table.nbytes, "Weighting the triples")
        affinity = np.round(affinities(plain.table), 9)
        self.tree = joined_tree(self.species, affinity, self.loci.outgroup, 0.0, Random(0))
        self._factors = _parting_sizes(self.tree, self.species_index) ** -0.5
        self.table = plain.table.copy()
        self._scale = 1.0
        self._weigh(self.table)
        # The triples that only put the outgroup outside hold no evidence.
        outside = [self.species_index[name] for name in self.loci.outgroup]
        whole = float(self.table.sum())
        evidence = whole - float(self.table[:, outside].sum())
        self._scale = (
            NOMINAL_LOCI
            * len(self.species)
            / (evidence if evidence > 1e-9 * whole else whole or 1.0)
        )
        # Triples grow with the cube of the species, and each one's share shrinks with it.
        grain = GRAIN / 4 ** max(len(self.species).bit_length() - 4, 0)
        self.table *= self._scale / grain
        np.rint(self.table, out=self.table)
        self.table *= grain

    @classmethod
    def of(
        cls, loci: Loci, threads: int | None = None, control: Control | None = None
    ) -> "BalancedTriples":
        return cls(TripleScorer.of(loci, threads, control))

    @cached_property
    def apparent_loci(self) -> float:
        """Their number, if the rarest topology was seen once. No scaling of weights changes it."""
        twins = np.unique(self.triples.identities(), return_inverse=True)[1]
        weights = np.bincount(twins, self.trees.weights)
        return float(weights.sum() / weights[weights > 0].min())

    def tree_scores(self, network: Network) -> Floats:
        logs = self.triples.logarithms(self.probability_table(network))
        return self.triples.tree_sums(self._weigh(logs))

    def _weigh(self, table: Floats) -> Floats:
        """In place, a block of rows at a time."""
        for rows, weights in self._blocks():
            table[rows] *= weights
        return table

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        factors = self._factors
        for a in range(1, len(factors)):
            of_a = np.maximum(factors[a, :a, None], factors[a])
            of_b = np.maximum(factors[:a, a, None], factors[:a])
            of_c = np.maximum(factors[:, a], factors.T[:a])
            yield slice(a * (a - 1) // 2, a * (a + 1) // 2), self._scale * of_a * of_b * of_c


def _parting_sizes(tree: Network, index: dict[str, int]) -> Floats:
    """At [a, b], the size of the clade that holds a where it parts from b."""
    sizes = np.ones((len(index), len(index)))
    for edges in filter(None, tree.edges_below):
        one, other = ([index[name] for name in tree.taxa_below[edge.child]] for edge in edges)
        sizes[np.ix_(one, other)], sizes[np.ix_(other, one)] = len(one), len(other)
    return sizes
