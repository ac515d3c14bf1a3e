"""Support for clades and reticulations, from searches on loci drawn with replacement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from phylonet_py.criteria.choice import loci_for
from phylonet_py.data.species import LociLike
from phylonet_py.errors import InputError
from phylonet_py.execution.tasks import Execution
from phylonet_py.limits import MAX_RUNS
from phylonet_py.model.arrays import Ints
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.clades import (
    Clade,
    Reticulation,
    fork_clades,
    minor_edge,
    reticulations_of,
)
from phylonet_py.resampling.resamples import derived_seed, search_resamples
from phylonet_py.search.settings import SearchSettings


@dataclass(frozen=True)
class ReticulationSupport:
    support: float  # for the hybrid clade with both its sisters
    hybrid_support: float  # for the hybrid clade with any sisters
    interval: tuple[float, float] | None  # 95%, for gamma, over the replicates behind `support`


@dataclass(frozen=True)
class Support:
    """Supports are percentages of the replicates."""

    replicates: int
    clades: dict[Clade, float]  # of the major tree
    reticulations: dict[int, ReticulationSupport]  # by hybrid node
    network: Network  # with supports on the edges above clades, and on minor edges


def bootstrap(
    loci: LociLike,
    settings: SearchSettings,
    replicates: int = 100,
    execution: Execution | None = None,
    criterion: str = "pseudo",
) -> dict[int, list[Network]]:
    """For each k, every replicate's best network. Each search starts from its own loci alone."""
    loci = loci_for(loci, criterion)
    check_replicates(loci, replicates)
    seeds = (derived_seed(settings.seed, "draw", number) for number in range(replicates))
    draws = [partial(_drawn, loci, seed) for seed in seeds]
    found = search_resamples("replicates", loci, draws, settings, execution, criterion)
    return {k: [best[k].network for best in found] for k in range(settings.max_reticulations + 1)}


def check_replicates(loci: Loci, replicates: int) -> None:
    if not 1 <= replicates <= MAX_RUNS:
        raise InputError(f"There must be from 1 to {MAX_RUNS:,} bootstrap replicates.")
    if loci.count < 2:
        raise InputError("A bootstrap needs at least two loci.")


def support(network: Network, replicates: Sequence[Network]) -> Support:
    """How often the replicates hold each clade of the major tree, and each reticulation."""
    if not replicates:
        raise InputError("Support needs at least one replicate.")
    seen = Counter(clade for other in replicates for clade in fork_clades(other).values())
    forks = fork_clades(network)
    clades = {clade: 100 * seen[clade] / len(replicates) for clade in forks.values()}
    theirs = [reticulations_of(other) for other in replicates]
    hybrids = {ours.node: _support_for(ours, theirs) for ours in reticulations_of(network)}

    values = {network.major_edge(node): clades[clade] for node, clade in forks.items()}
    values |= {minor_edge(network, node): found.support for node, found in hybrids.items()}
    edges = [edge._replace(support=values.get(edge)) for edge in network.edges]
    return Support(len(replicates), clades, hybrids, Network(network.labels, edges))


def _support_for(ours: Reticulation, replicates: list[list[Reticulation]]) -> ReticulationSupport:
    gammas = []
    for theirs in replicates:
        if twin := next((other for other in theirs if other.identity == ours.identity), None):
            gammas.append(twin.gamma if twin.minor_sister == ours.minor_sister else 1 - twin.gamma)
    hybrid = sum(any(other.hybrid == ours.hybrid for other in theirs) for theirs in replicates)
    interval = None
    if len(gammas) > 1:
        # Of the usual quantiles, these have the nominal chance to hold a further draw.
        low, high = np.quantile(gammas, [0.025, 0.975], method="weibull")
        interval = float(low), float(high)
    count = len(replicates)
    return ReticulationSupport(100 * len(gammas) / count, 100 * hybrid / count, interval)


def _drawn(loci: Loci, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    if (loci.copies == 1).all():
        return np.bincount(random.integers(len(loci), size=len(loci)), minlength=len(loci))
    return random.multinomial(loci.count, loci.copies / loci.count)
