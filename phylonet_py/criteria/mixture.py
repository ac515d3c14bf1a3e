"""The pseudo-likelihood with several trees per locus: PhyloNet's mixture, fitted by EM."""

from copy import copy

import numpy as np

from phylonet_py._core.support.control import Control
from phylonet_py._core.triples.mixture import mix_loci
from phylonet_py._core.triples.pseudo import PseudoLikelihood
from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap

_EM_TOLERANCE = 1e-4


class MixtureScorer(SmoothScorer):
    """The sum over loci of the log of the weighted mean of their trees' pseudo-likelihoods.

    That is no single table of counts, so `compile` and `kernel` stand for `averaged`, in which
    each tree counts for its share of its locus.
    """

    strategy = "em"
    species_for_helpers = TripleScorer.species_for_helpers

    def __init__(
        self,
        trees: TreesLike,
        taxon_map: TaxonMap | None = None,
        *,
        normalize_alleles: bool | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(as_loci(trees, taxon_map, normalize_alleles=normalize_alleles))
        trees = self.trees
        if trees.locus is None:
            raise InputError("Group the trees into loci first, with GeneTrees.with_loci.")
        self.averaged = TripleScorer(self.loci.averaged(), threads=threads)
        locus, shares = trees.locus_shares()
        # The samples of one locus repeat themselves, and each topology is needed once.
        keys = self.averaged.triples.identities() + locus.astype(np.uint64)
        _, first, twin = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(first)
        self._distinct = self.averaged.triples.of(first[order])
        self._locus = locus[first[order]]
        self._shares = np.bincount(twin, shares)[order].astype(np.float64)

        tips = trees.summary.tips
        mean_tips = np.bincount(locus, tips) / np.bincount(locus)
        if uneven := len(np.unique(locus[tips != mean_tips[locus]])):
            notes.warning(
                "in %d loci the trees differ in their tips; the smallest dominate the score", uneven
            )

    @classmethod
    def of(
        cls, loci: Loci, threads: int | None = None, control: Control | None = None
    ) -> "MixtureScorer":
        return cls(loci, threads=threads)

    @property
    def guide(self) -> TripleScorer:
        return self.averaged

    def kernel(self, max_length: float, control: Control) -> PseudoLikelihood:
        return self.averaged.kernel(max_length, control)

    def score(self, network: Network, control: Control | None = None) -> float:
        return self._mix(network, 1.0)[0]

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        shown = self.averaged.present(network, max_length).network
        return ScoredNetwork(shown, self.score(shown))

    def expected(self, network: Network, sharpness: float = 1.0) -> TripleScorer:
        """The table in which each tree counts for its posterior share of its locus.

        A `sharpness` below 1 flattens the differences between the trees of a locus.
        """
        return self._weighted(self._mix(network, sharpness)[1])

    def fit(
        self,
        network: Network,
        *,
        max_length: float = 30.0,
        restarts: int = 5,
        seed: int = 0,
        control: Control | None = None,
    ) -> ScoredNetwork:
        first = self.averaged.fit(
            network, max_length=max_length, restarts=restarts, seed=seed, control=control
        ).network
        # EM clings to its start, so it also gets some that weigh the trees more sharply.
        starts = [first]
        for sharpness in (0.03, 0.1, 0.3)[:restarts]:
            table = self.expected(first, sharpness)
            starts.append(table.fit(network, max_length=max_length, restarts=1, seed=seed).network)
        fits = [self.refine(start, max_length, control or Control()) for start in starts]
        return max(fits, key=lambda fit: fit.score)

    def settle(self, network: Network, max_length: float, control: Control) -> list[ScoredNetwork]:
        # A run only alternates until its topology settles.
        return [self.refine(network, max_length, control)]

    def locus_scores(self, network: Network) -> Floats:
        scores = self._distinct.tree_scores(self.averaged.probability_table(network))
        totals = np.full(len(self.loci), -np.inf)
        with np.errstate(divide="ignore"):
            np.logaddexp.at(totals, self._locus, scores + np.log(self._shares))
        return totals

    def refine(self, network: Network, max_length: float, control: Control) -> ScoredNetwork:
        """EM from the network's own lengths and gammas, to convergence."""
        score, weights = self._mix(network, 1.0)
        while not control.cancelled:
            refitted = self._weighted(weights).fit(network, max_length=max_length, restarts=0)
            reached, weights = self._mix(refitted.network, 1.0)
            if not reached > score + _EM_TOLERANCE + 1e-12 * abs(reached):
                break
            network, score = refitted.network, reached
        return ScoredNetwork(network, score)

    def _mix(self, network: Network, sharpness: float) -> tuple[float, Floats]:
        scores = self._distinct.tree_scores(self.averaged.probability_table(network))
        return mix_loci(sharpness * scores, self._locus, self._shares)

    def _weighted(self, weights: Floats) -> TripleScorer:
        table = copy(self.averaged)
        table.table = self._distinct.recount(weights)
        return table
