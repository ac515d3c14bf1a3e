"""How often the replicates hold each clade and each reticulation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from phylonet_py.errors import InputError
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import (
    Clade,
    Reticulation,
    fork_clades,
    minor_edge,
    reticulations_of,
)

# The outer 2.5% of fewer replicates are not seen at all.
FEWEST_FOR_INTERVAL = 20


@dataclass(frozen=True)
class ReticulationSupport:
    support: float  # for the hybrid clade with both its sisters
    hybrid_support: float  # for the hybrid clade with any sisters
    interval: tuple[float, float] | None  # 95%, for gamma, over the replicates behind `support`


@dataclass(frozen=True)
class Support:
    """Supports are percentages of the replicates."""

    replicates: int
    clades: dict[Clade, float]  # of the major tree, without those that the rooting imposed
    reticulations: dict[int, ReticulationSupport]  # by hybrid node
    network: Network  # with supports on the edges above clades, and on minor edges
    # For every clade that is a hybrid or a minor sister in some replicate, how often it is each.
    roles: dict[Clade, tuple[float, float]] = field(default_factory=dict)


def support(
    network: Network, replicates: Sequence[Network | Sequence[Network]], root_imposed: bool = False
) -> Support:
    """A replicate may be several networks that tie, which share its vote.

    With `root_imposed`, the two sides of the root get no support.
    """
    if not replicates:
        raise InputError("Support needs at least one replicate.")
    ballots = [[each] if isinstance(each, Network) else list(each) for each in replicates]
    seen, hybrid, donor = (defaultdict[Clade, float](float) for _ in range(3))
    whole = defaultdict[object, float](float)
    for tied in ballots:
        for other in tied:
            theirs, vote = reticulations_of(other), 100 / len(ballots) / len(tied)
            for tally, keys in (
                (seen, fork_clades(other).values()),
                (hybrid, (each.hybrid for each in theirs)),
                (donor, (each.minor_sister for each in theirs)),
            ):
                for key in set(keys):
                    tally[key] += vote
            for identity in {each.identity for each in theirs}:
                whole[identity] += vote
    imposed = imposed_nodes(network) if root_imposed else []
    forks = {node: clade for node, clade in fork_clades(network).items() if node not in imposed}
    clades = {clade: _tidy(seen[clade]) for clade in forks.values()}
    hybrids = {
        ours.node: ReticulationSupport(
            _tidy(whole[ours.identity]),
            _tidy(hybrid[ours.hybrid]),
            _interval(network, ours, ballots),
        )
        for ours in reticulations_of(network)
    }
    named = sorted(
        {*hybrid, *donor} - {()}, key=lambda clade: (-hybrid[clade] - donor[clade], clade)
    )
    roles = {clade: (_tidy(hybrid[clade]), _tidy(donor[clade])) for clade in named}
    return Support(len(ballots), clades, hybrids, annotated(network, clades, hybrids), roles)


def annotated(
    network: Network, clades: dict[Clade, float], hybrids: dict[int, ReticulationSupport]
) -> Network:
    values = {
        network.major_edge(node): clades.get(clade) for node, clade in fork_clades(network).items()
    }
    values |= {minor_edge(network, node): found.support for node, found in hybrids.items()}
    return Network(
        network.labels, [edge._replace(support=values.get(edge)) for edge in network.edges]
    )


def imposed_nodes(network: Network) -> list[int]:
    """Those of `fork_clades` that hold a whole side of the root."""
    sides = {network.taxa_below[edge.child] for edge in network.edges_below[0]}
    return [node for node, clade in fork_clades(network).items() if frozenset(clade) in sides]


def _interval(
    network: Network, ours: Reticulation, ballots: list[list[Network]]
) -> tuple[float, float] | None:
    """It is widened, if need be, to hold the estimate."""
    firsts = (next(_gammas(network, ours, tied), None) for tied in ballots)
    gammas = [gamma for gamma in firsts if gamma is not None]
    if len(gammas) < FEWEST_FOR_INTERVAL:
        return None
    # Of the usual quantiles, these have the nominal chance to hold a further draw.
    low, high = np.quantile(gammas, [0.025, 0.975], method="weibull")
    return min(float(low), ours.gamma), max(float(high), ours.gamma)


def _gammas(network: Network, ours: Reticulation, others: list[Network]) -> Iterator[float]:
    """What each twin of our reticulation inherits from the parent that is our minor one."""
    for other in others:
        for twin in reticulations_of(other):
            if twin.identity == ours.identity:
                same = _minor_parent(other, twin) == _minor_parent(network, ours)
                yield twin.gamma if same else 1 - twin.gamma


def _minor_parent(network: Network, reticulation: Reticulation) -> Clade | bool:
    """Its sister clade; or, where both parents have the same one, whether it is the older."""
    if reticulation.minor_sister != reticulation.major_sister:
        return reticulation.minor_sister
    node = reticulation.node
    return minor_edge(network, node).parent < network.major_edge(node).parent


def _tidy(percentage: float) -> float:
    return round(percentage, 9)
