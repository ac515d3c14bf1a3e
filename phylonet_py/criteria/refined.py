"""The refined score: unrooted quintets and, if the gene trees are rooted, balanced triples."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.subsets.composite import Composite
from phylonet_py._core.subsets.quintet_counts import QuintetWalk, quartet_table
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.balanced import GRAIN, NOMINAL_LOCI
from phylonet_py.criteria.pseudo import TripleScorer
from phylonet_py.criteria.smooth import SmoothScorer
from phylonet_py.criteria.subsets import draw_subsets
from phylonet_py.model.arrays import Floats
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network

# Choices of alleles in one tree, shared among the subsets.
_ALLELE_DRAWS = 300


class RefinedScorer(SmoothScorer):
    """Its subsets are drawn to tell `networks` apart, so scores compare only under one scorer.

    One thread at a time may ask for `locus_scores`.
    """

    def __init__(
        self,
        loci: Loci,
        triples: TripleScorer | None,
        networks: Sequence[Network],
        control: Control | None = None,
    ) -> None:
        super().__init__(loci.averaged())
        self.weight_scale, self.least_gain = 1.0, 0.01
        self.to_loci = float(self.trees.weights.sum()) / NOMINAL_LOCI
        self.triples = triples
        self._networks = networks
        self._quintets, shares = draw_subsets(self.loci, networks)
        self.subsets = self._quintets
        # As much as the triples. Accuracy hardly changes from half that to four times.
        size = NOMINAL_LOCI * len(self.species)
        self._weights = shares[:, None] * size / self.trees.weights.sum()
        self._walk = self._new_walk(control or Control())
        counts = self._walk.counts(self.trees.weights)
        self.counts = np.rint(counts * self._weights / GRAIN) * GRAIN

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_walk"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._walk = self._new_walk(Control())

    def on(self, loci: Loci) -> "RefinedScorer":
        triples = None if self.triples is None else self.triples.of(loci, 1)
        return type(self)(loci, triples, self._networks)

    @property
    def guide(self) -> Any:
        return self.triples

    def kernel(self, max_length: float, control: Control) -> Composite:
        triples = None if self.triples is None else self.triples.kernel(max_length, control)
        return Composite(triples, self.subsets, self.counts, len(self.species), max_length, control)

    def subset_probabilities(self, network: Network) -> Floats:
        kernel = Composite(None, self.subsets, self.counts, len(self.species), math.inf, Control())
        CompiledNetwork(kernel, network, self.species_index).score()
        return kernel.subset_probabilities()

    def quintet_slopes(self, network: Network, count: int) -> Iterator[tuple[Floats, Floats]]:
        """The gradients of random sums of the probabilities with data."""
        random = np.random.default_rng(0)
        probabilities = self.subset_probabilities(network) * self.counts.any(axis=1)[:, None]
        for _ in range(count):
            weights = probabilities * random.random(probabilities.shape)
            kernel = Composite(None, self.subsets, weights, len(self.species), math.inf, Control())
            yield CompiledNetwork(kernel, network, self.species_index).gradient()

    def locus_scores(self, network: Network) -> Floats:
        logs = np.log(np.maximum(self.subset_probabilities(network), 1e-300))
        scores = self._walk.sums(self._per_quintet(logs) * self._weights)
        if self.triples is not None:
            scores = scores + self.triples.tree_scores(network)
        return self.loci.per_copy(scores)

    def _per_quintet(self, values: Floats) -> Floats:
        return values

    def _new_walk(self, control: Control) -> QuintetWalk:
        draws = _ALLELE_DRAWS // max(len(self._quintets), 1)
        return QuintetWalk(self.loci, self._quintets, draws, control)


class QuartetScorer(RefinedScorer):
    """The five quartets of each quintet. Like triples beside an outgroup, they ignore the root."""

    def __init__(
        self, loci: Loci, triples: TripleScorer | None, networks: Sequence[Network]
    ) -> None:
        super().__init__(loci, triples, networks)
        self._table = quartet_table().reshape(15, 15)
        kept = [np.delete(np.arange(5), dropped) for dropped in range(5)]
        self.subsets = np.ascontiguousarray(self._quintets[:, kept].reshape(-1, 4))
        self.counts = (self.counts @ self._table).reshape(-1, 3)

    def _per_quintet(self, values: Floats) -> Floats:
        return values.reshape(-1, 15) @ self._table.T
