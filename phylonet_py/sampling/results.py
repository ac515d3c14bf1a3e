"""The samples of a chain, and their summary by topology."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from phylonet_py.model.isomorphism import match_nodes
from phylonet_py.model.network import Network
from phylonet_py.sampling.diagnostics import EffectiveSize
from phylonet_py.sampling.settings import ChainSettings


class Sample(NamedTuple):
    """`likelihood` and `prior` are logarithms, and the prior is not normalised."""

    network: Network
    likelihood: float
    prior: float
    fingerprint: int  # equal for equal topologies

    @property
    def posterior(self) -> float:
        return self.likelihood + self.prior


class MoveCount(NamedTuple):
    proposed: int
    accepted: int
    changed_topology: int


@dataclass(frozen=True, eq=False)
class SampledTopology:
    samples: list[Sample]
    share: float  # of all samples after the burn-in

    @property
    def best(self) -> Sample:
        return max(self.samples, key=lambda sample: sample.posterior)

    @property
    def mean_posterior(self) -> float:
        return fmean(sample.posterior for sample in self.samples)

    def mean_network(self) -> Network:
        """With the mean of each length and gamma."""
        model = self.best.network
        twins = defaultdict(list)
        for sample in self.samples:
            twin = match_nodes(sample.network, model)
            assert twin is not None
            for edge in sample.network.edges:
                twins[twin[edge.parent], twin[edge.child]].append(edge)
        edges = [
            edge._replace(
                length=fmean(other.length or 0.0 for other in same),
                gamma=None if edge.gamma is None else fmean(other.gamma or 0.0 for other in same),
            )
            for edge in model.edges
            for same in [twins[edge.parent, edge.child]]
        ]
        return Network(model.labels, edges)


@dataclass(frozen=True, eq=False)
class PosteriorSample:
    """What the chain at the first temperature gave."""

    settings: ChainSettings
    trace: list[Sample]  # from the start, with the burn-in
    moves: dict[str, MoveCount]
    finished: bool  # False if it was stopped early

    @property
    def iterations(self) -> int:
        return sum(count.proposed for count in self.moves.values())

    @cached_property
    def samples(self) -> list[Sample]:
        """Those after the burn-in."""
        return self.trace[self.settings.last_of_burn_in + 1 :]

    @cached_property
    def topologies(self) -> list[SampledTopology]:
        """Commonest first; of equally common ones, that with the best sample."""
        alike: dict[int, list[list[Sample]]] = defaultdict(list)
        for sample in self.samples:
            # Different networks with several reticulations can share a fingerprint.
            for group in (groups := alike[sample.fingerprint]):
                if sample.network.reticulations < 2 or sample.network.same_topology(
                    group[0].network
                ):
                    group.append(sample)
                    break
            else:
                groups.append([sample])
        found = [
            SampledTopology(group, len(group) / len(self.samples))
            for groups in alike.values()
            for group in groups
        ]
        return sorted(found, key=lambda one: (-one.share, -one.best.posterior))

    def credible_set(self, level: float = 0.95) -> list[SampledTopology]:
        """The commonest topologies, until their shares reach `level`."""
        covered = 0
        for count, topology in enumerate(self.topologies):
            if covered / len(self.samples) >= level:
                return self.topologies[:count]
            covered += len(topology.samples)
        return self.topologies

    def effective_sizes(self) -> dict[str, float]:
        """Of the log posterior, the log prior and, if they vary, two traits of the topology."""
        series: dict[str, list[float]] = {
            "log posterior": [sample.posterior for sample in self.samples],
            "log prior": [sample.prior for sample in self.samples],
        }
        if len(self.topologies) > 1:
            commonest = self.topologies[0].best.fingerprint
            series["commonest topology"] = [s.fingerprint == commonest for s in self.samples]
        if len(set(counts := [sample.network.reticulations for sample in self.samples])) > 1:
            series["number of reticulations"] = [*counts]
        return {name: EffectiveSize(values).size() for name, values in series.items()}


class SamplingInterrupted(KeyboardInterrupt):
    """Ctrl-C while sampling. `result` holds the samples so far."""

    def __init__(self, result: PosteriorSample) -> None:
        super().__init__()
        self.result = result
