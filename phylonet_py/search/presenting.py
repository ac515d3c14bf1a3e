"""Networks as users get them: rooted alike, each with its pseudo-likelihood."""

from collections.abc import Sequence

from phylonet_py.criteria.base import ScoredNetwork
from phylonet_py.criteria.choice import pseudo_scorer
from phylonet_py.data.trial_roots import rooted_on_species
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.networks.canonical import canonical
from phylonet_py.networks.clades import below_hybrids
from phylonet_py.networks.rerooting import rooted_on


class Presenter:
    """Unrooted loci and their networks are shown rooted on one species, as tree programs do.

    It is a well sampled one that is below no reticulation of `networks`, and nearest to the root
    that the last of them was fitted with.
    """

    def __init__(self, loci: Loci, networks: Sequence[Network], max_length: float) -> None:
        self._max_length = max_length
        self.shown_root = None if loci.rooted else _species_near_root(loci, networks)
        self.loci = loci if self.shown_root is None else rooted_on_species(loci, self.shown_root)
        self._scorer = pseudo_scorer(self.loci)

    def shown(self, network: Network) -> Network:
        rooted = self.shown_root and rooted_on(network, [self.shown_root])
        if not rooted:
            return network
        # No gene tree that is rooted on the species can contradict the edge beside it.
        edges = [
            edge._replace(length=self._max_length if rooted.edges_below[edge.child] else 1.0)
            if edge.parent == 0
            else edge
            for edge in rooted.edges
        ]
        return canonical(Network(rooted.labels, edges))

    def scored(self, network: Network) -> ScoredNetwork:
        shown = self.shown(network)
        return ScoredNetwork(shown, self._scorer.score(shown))


def _species_near_root(loci: Loci, networks: Sequence[Network]) -> str:
    last, held = networks[-1], loci.loci_per_species()
    depth = [0] * len(last.labels)
    for node in range(1, len(depth)):
        depth[node] = depth[last.major_edge(node).parent] + 1
    hybrids = [below_hybrids(network) for network in networks]
    enough = 0.8 * max(held.values())
    return min(
        (sum(name in each for each in hybrids), held[name] < enough, depth[leaf], name)
        for name, leaf in zip(last.taxa, last.leaves, strict=True)
    )[-1]
