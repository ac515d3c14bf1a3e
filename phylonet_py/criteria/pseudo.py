"""The rooted-triple pseudo-likelihood of Yu and Nakhleh (2015)."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from phylonet_py._core.compiled import CompiledNetwork
from phylonet_py._core.control import Control
from phylonet_py._core.mixture import SharedSplits, mix_loci
from phylonet_py._core.pseudo import PseudoLikelihood
from phylonet_py._core.triple_counts import TripleWalk
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.errors import LimitError, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.limits import MAX_SPECIES, require_memory, usable_threads
from phylonet_py.model.arrays import Floats, Ints
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

# Each thread walks every tree, which pays only when the table is large.
_SPECIES_PER_THREAD = 32
# Stands for the logarithm of 0, so that a count of 0 times it is 0.
_IMPOSSIBLE = -1e280
_EM_TOLERANCE = 1e-5


class TripleScorer(SmoothScorer):
    """Counts the rooted triples of the gene trees, as written, once.

    Allele triples are raw counts, as in PhyloNet; `normalize_alleles` divides them as the paper's
    Eq. 1 does. If the trees are grouped into loci, the score is PhyloNet's mixture per locus, and
    `table`, `compile` and `kernel` stand for the trees weighted by their shares of their loci.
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
        self.normalize_alleles = normalize_alleles
        count = len(self.species)
        if count > MAX_SPECIES:
            raise LimitError(
                f"The gene trees hold {count:,} species, and the limit is {MAX_SPECIES:,}. "
                "If tips are individuals, give a taxon map."
            )
        threads = usable_threads(threads) if count >= 2 * _SPECIES_PER_THREAD else 1
        threads = max(min(threads, count // _SPECIES_PER_THREAD), 1)
        walk_bytes = 12 * count * int(self.trees.sizes.max(initial=0))
        require_memory(4 * count**3 + threads * walk_bytes, f"Counting triples of {count} species")
        grouped = self.trees.locus is not None
        self.table = self._count(
            self._loci[1] if grouped else self.trees.weights, threads, control or Control()
        )

    def reweighted(self, weights: Sequence[float] | Floats) -> "TripleScorer":
        """A scorer for the same species and trees, as a plain list with these weights."""
        trees = self.trees.with_loci(None).with_weights(weights)
        other = self._on(trees.select(np.flatnonzero(trees.weights)))
        other.table = other._count(other.trees.weights, 1, Control())
        return other

    def kernel(self, max_length: float, control: Control) -> PseudoLikelihood:
        return PseudoLikelihood(self.table, max_length, control)

    def score(self, network: Network, control: Control | None = None) -> float:
        if self.trees.locus is None:
            return self.compile(network).score()
        return self.mixture(network)[0]

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        shown = super().present(network, max_length)
        return (
            shown if self.trees.locus is None else shown._replace(score=self.score(shown.network))
        )

    def fit(
        self,
        network: Network,
        *,
        max_length: float = 30.0,
        restarts: int = 5,
        seed: int = 0,
        control: Control | None = None,
    ) -> ScoredNetwork:
        first = super().fit(
            network, max_length=max_length, restarts=restarts, seed=seed, control=control
        )
        if self.trees.locus is None:
            return first
        # EM clings to its start, so it also gets some that weigh the trees more sharply.
        starts = [first.network]
        for sharpness in (0.03, 0.1, 0.3)[:restarts]:
            table = self.reweighted(self.mixture(first.network, sharpness)[1])
            starts.append(table.fit(network, max_length=max_length, restarts=1, seed=seed).network)
        fits = [self.refine(start, max_length, control or Control()) for start in starts]
        return max(fits, key=lambda fit: fit.score)

    def refine(self, network: Network, max_length: float, control: Control) -> ScoredNetwork:
        """For grouped trees: EM from the network's own lengths and gammas, to convergence."""
        score, weights = self.mixture(network)
        while not control.cancelled:
            refitted = self.reweighted(weights).fit(network, max_length=max_length, restarts=0)
            reached, weights = self.mixture(refitted.network)
            if not reached > score + _EM_TOLERANCE + 1e-12 * abs(reached):
                break
            network, score = refitted.network, reached
        return ScoredNetwork(network, score)

    def counts(self) -> Floats:
        """The weighted count of ab|c at [a, b, c], in the order of `species`."""
        return self._cube(self.table)

    def probabilities(self, network: Network) -> Floats:
        """The probability of ab|c at [a, b, c]; 0 where a species is repeated."""
        return self._cube(self._probability_table(network))

    def tree_scores(self, network: Network) -> Floats:
        """Each tree's own log pseudo-likelihood, without its weight."""
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(self._probability_table(network)), _IMPOSSIBLE)
        rows = np.arange(len(logs))
        for repeated in np.tril_indices(len(self.species), -1):
            logs[rows, repeated] = 0
        samples, shared = self._splits
        scores = shared.sum_per_tree(samples._walk(Control()).score_splits(logs))
        return np.where(scores < 1e-30 * _IMPOSSIBLE, -math.inf, scores)

    def mixture(self, network: Network, sharpness: float = 1.0) -> tuple[float, Floats]:
        """For grouped trees: the score, and each tree's posterior share of its locus.

        A `sharpness` below 1 flattens the differences between the trees of a locus.
        """
        return mix_loci(sharpness * self.tree_scores(network), *self._loci)

    @cached_property
    def _loci(self) -> tuple[Ints, Floats]:
        return self.trees.locus_shares()

    @cached_property
    def _splits(self) -> tuple["TripleScorer", SharedSplits]:
        """Trees have most splits in common, so a few of them hold every distinct one."""
        shared = SharedSplits(*self._walk(Control()).identify_splits())
        return self._on(self.trees.select(shared.sample_trees)), shared

    def _on(self, trees: GeneTrees) -> "TripleScorer":
        other = TripleScorer.__new__(TripleScorer)
        other.__dict__ = self.__getstate__() | {"trees": trees}
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _probability_table(self, network: Network) -> Floats:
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

    def _walk(self, control: Control) -> TripleWalk:
        count = len(self.species)
        return TripleWalk(self.trees, self.species_of_taxon, count, self.normalize_alleles, control)

    def _count(self, weights: Floats, threads: int, control: Control) -> Floats:
        count = len(self.species)
        table = np.zeros((count * (count - 1) // 2, count))

        def count_part(part: int) -> None:
            self._walk(control).add_counts(table, weights, part, threads)

        with ThreadPoolExecutor(threads) as pool:
            try:
                others = [pool.submit(count_part, part) for part in range(1, threads)]
                count_part(0)
                for other in others:
                    other.result()
            except BaseException:
                control.cancel()
                raise
        table.flags.writeable = False
        return table


def note_uneven_loci(trees: GeneTrees) -> None:
    """A tree with fewer tips has fewer terms in its score, so it dominates its locus."""
    if trees.locus is not None:
        locus, tips = trees.locus_shares()[0], trees.summary.tips
        mean = np.bincount(locus, tips) / np.bincount(locus)
        if uneven := len(np.unique(locus[tips != mean[locus]])):
            notes.warning(
                "in %d loci the trees differ in their tips; the smallest dominate the score", uneven
            )
