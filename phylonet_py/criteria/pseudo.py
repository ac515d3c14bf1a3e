"""The rooted-triple pseudo-likelihood of Yu and Nakhleh (2015)."""

import math
from collections.abc import Sequence
from copy import copy

import numpy as np

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.support.control import Control
from phylonet_py._core.triples.pseudo import PseudoLikelihood
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.criteria.triples import Triples
from phylonet_py.errors import InputError, LimitError
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import MAX_SPECIES, require_memory, usable_threads
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

# Each thread walks every tree, which pays only when the table is large.
_SPECIES_PER_THREAD = 32


class TripleScorer(SmoothScorer):
    """Counts the rooted triples of the gene trees, as written, once.

    Allele triples are raw counts, as in PhyloNet; `normalize_alleles` divides them as the paper's
    Eq. 1 does.
    """

    def __init__(
        self,
        trees: TreesLike,
        taxon_map: TaxonMap | None = None,
        *,
        normalize_alleles: bool = False,
        threads: int | None = None,
        control: Control | None = None,
    ) -> None:
        super().__init__(trees, taxon_map)
        if self.trees.locus is not None:
            raise InputError("These trees are grouped into loci, so they need a MixtureScorer.")
        self.normalize_alleles = normalize_alleles
        count = len(self.species)
        if count > MAX_SPECIES:
            raise LimitError(
                f"The gene trees hold {count:,} species, and the limit is {MAX_SPECIES:,}. "
                "If tips are individuals, give a taxon map."
            )
        threads = max(min(usable_threads(threads), count // _SPECIES_PER_THREAD), 1)
        walk_bytes = 12 * count * int(self.trees.sizes.max(initial=0))
        require_memory(4 * count**3 + threads * walk_bytes, f"Counting triples of {count} species")
        self.triples = Triples(self.trees, self.species_of_taxon, normalize_alleles)
        self.table = self.triples.count(self.trees.weights, threads, control or Control())

    def reweighted(self, weights: Sequence[float] | Floats) -> "TripleScorer":
        """A scorer for the same species, on the trees whose new weight is above 0."""
        trees = self.trees.with_weights(weights)
        kept = np.flatnonzero(trees.weights)
        other = copy(self)
        other.trees, other.triples = trees.select(kept), self.triples.of(kept)
        other.table = other.triples.count(other.trees.weights, 1, Control())
        return other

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
