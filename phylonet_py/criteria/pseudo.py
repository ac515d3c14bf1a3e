"""The rooted-triple pseudo-likelihood of Yu and Nakhleh (2015)."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.support.control import Control
from phylonet_py._core.triples.pseudo import PseudoLikelihood
from phylonet_py.criteria.base import Scorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.criteria.triples import Triples
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import require_few_species, require_memory, usable_threads
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

# Each thread walks every tree, which pays only when the table is large.
_SPECIES_PER_THREAD = 32


class TripleScorer(SmoothScorer):
    """Counts the rooted triples of the gene trees, as written, once.

    Allele triples are raw counts, as in PhyloNet; `normalize_alleles` divides them as the paper's
    Eq. 1 does.
    """

    species_for_helpers = 40

    def __init__(
        self,
        trees: TreesLike,
        taxon_map: TaxonMap | None = None,
        *,
        normalize_alleles: bool | None = None,
        threads: int | None = None,
        control: Control | None = None,
    ) -> None:
        super().__init__(as_loci(trees, taxon_map, normalize_alleles=normalize_alleles))
        if self.trees.locus is not None:
            raise InputError("These trees are grouped into loci, so they need a MixtureScorer.")
        count = len(self.species)
        require_few_species(count)
        threads = max(min(usable_threads(threads), count // _SPECIES_PER_THREAD), 1)
        walk_bytes = 12 * count * int(self.trees.sizes.max(initial=0))
        require_memory(4 * count**3 + threads * walk_bytes, f"Counting triples of {count} species")
        self.triples = Triples(self.loci)
        self.table = self.triples.count(self.trees.weights, threads, control or Control())

    @classmethod
    def of(
        cls, loci: Loci, threads: int | None = None, control: Control | None = None
    ) -> "TripleScorer":
        return cls(loci, threads=threads, control=control)

    @property
    def guide(self) -> "TripleScorer":
        return self

    def reweighted(self, weights: Sequence[float] | Floats) -> "TripleScorer":
        """A scorer for the same species, on the trees whose new weight is above 0."""
        trees = self.trees.with_weights(weights)
        kept = trees.weights > 0
        return self.of(self.loci.with_trees(trees.select(kept), self.loci.of_tree[kept]), 1)

    def kernel(self, max_length: float, control: Control) -> PseudoLikelihood:
        return PseudoLikelihood(self.table, max_length, control)

    def counts(self) -> Floats:
        """The weighted count of ab|c at [a, b, c], in the order of `species`."""
        return self._cube(self.table)

    def probabilities(self, network: Network) -> Floats:
        """The probability of ab|c at [a, b, c]; 0 where a species is repeated."""
        return self._cube(self.probability_table(network))

    def tree_scores(self, network: Network) -> Floats:
        """Each tree's own log pseudo-likelihood, without its weight."""
        return self.triples.tree_scores(self.probability_table(network))

    def locus_scores(self, network: Network) -> Floats:
        return self.loci.per_copy(self.tree_scores(network))

    def probability_table(self, network: Network) -> Floats:
        """The probabilities in the layout of `table`."""
        require_memory(3 * self.table.nbytes, "The table of triple frequencies")
        kernel = self.kernel(math.inf, Control())
        CompiledNetwork(kernel, network, self.species_index).score()
        return kernel.probabilities()

    def _cube(self, table: Floats) -> Floats:
        count = len(self.species)
        require_memory(8 * count**3, "The array of triples")
        cube = np.zeros((count, count, count))
        later, earlier = np.tril_indices(count, -1)
        cube[later, earlier] = cube[earlier, later] = table
        return cube


def triples_of(scorer: Scorer, threads: int | None = 1) -> TripleScorer:
    """The table of triples that belongs to any criterion."""
    return cast(TripleScorer, scorer.guide or TripleScorer(scorer.loci.averaged(), threads=threads))
