"""What the two likelihoods share: lengths and gammas are fitted, and have a gradient."""

import math
from abc import abstractmethod
from contextlib import suppress
from random import Random

from phylonet_py._core.fitting.compiled import CompiledNetwork
from phylonet_py._core.fitting.fitter import SmoothCriterion
from phylonet_py._core.support.control import Control
from phylonet_py.criteria.base import ScoredNetwork, Scorer
from phylonet_py.errors import Cancelled, InputError
from phylonet_py.model.network import Edge, Network

# What PhyloNet prints on an edge whose length cannot matter.
UNINFORMATIVE_LENGTH = 1.0
# A fit ends once this many further starts have reached its best score.
_AGREEING_RESTARTS = 3


class SmoothScorer(Scorer):
    @abstractmethod
    def kernel(self, max_length: float, control: Control) -> SmoothCriterion: ...

    def compile(self, network: Network, control: Control | None = None) -> CompiledNetwork:
        """The topology, ready to be scored under any lengths and gammas."""
        kernel = self.kernel(math.inf, control or Control())
        return CompiledNetwork(kernel, network, self.species_index)

    def score(self, network: Network, control: Control | None = None) -> float:
        return self.compile(network, control).score()

    def check(self, network: Network) -> None:
        """Refuses a network that cannot be scored, as quickly as that can be told."""
        self.compile(network).score()

    def fit(
        self,
        network: Network,
        *,
        max_length: float = 30.0,
        restarts: int = 5,
        seed: int = 0,
        control: Control | None = None,
    ) -> ScoredNetwork:
        """The topology with its best lengths and gammas, from its own and from random ones."""
        if not max_length > 0:
            raise InputError("The longest branch must be above 0.")
        kernel = self.kernel(max_length, control or Control())
        compiled = CompiledNetwork(kernel, network, self.species_index)
        random = Random(seed)
        lengths = [1.0 if e.length is None else min(max(e.length, 0), 10) for e in network.edges]
        gammas = [0.5 if edge.gamma is None else edge.gamma for edge in network.edges]
        fits = [compiled.fit(lengths, gammas)]
        # Stopped among the restarts, it gives the best so far.
        with suppress(Cancelled):
            for _ in range(restarts * network.reticulations):
                lengths = [random.expovariate(1) for _ in lengths]
                fits.append(compiled.fit(lengths, [random.uniform(0.05, 0.95) for _ in gammas]))
                best = max(fit[2] for fit in fits)
                if sum(fit[2] > best - self.least_gain for fit in fits) > _AGREEING_RESTARTS:
                    break
        lengths, gammas, _ = max(fits, key=lambda fit: fit[2])
        edges = [
            Edge(
                edge.parent,
                edge.child,
                length,
                None,
                gamma if edge.child in network.hybrids else None,
            )
            for edge, length, gamma in zip(network.edges, lengths, gammas, strict=True)
        ]
        return _presented(Network(network.labels, edges), compiled, max_length)

    def present(self, network: Network, max_length: float) -> ScoredNetwork:
        return _presented(network, self.compile(network), max_length)


def _presented(network: Network, compiled: CompiledNetwork, max_length: float) -> ScoredNetwork:
    lengths = [
        within_cap(edge.length or 0.0, max_length) if informative else UNINFORMATIVE_LENGTH
        for edge, informative in zip(network.edges, compiled.informative(), strict=True)
    ]
    edges = [
        Edge(edge.parent, edge.child, length, None, edge.gamma)
        for edge, length in zip(network.edges, lengths, strict=True)
    ]
    gammas = [1.0 if edge.gamma is None else edge.gamma for edge in edges]
    return ScoredNetwork(Network(network.labels, edges), compiled.score(lengths, gammas))


def within_cap(length: float, max_length: float) -> float:
    """The kernels hold exp(-length), whose logarithm can miss the bound by a rounding error."""
    return float(max_length) if length > max_length * (1 - 1e-12) else length
