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
    that the last of them was fitted with. A network in which it is of hybrid descent gets another.
    """

    def __init__(self, loci: Loci, networks: Sequence[Network], max_length: float) -> None:
        self._loci, self._max_length = loci, max_length
        self._usual_root = None if loci.rooted else _species_near_root(loci, networks)
        self._views: dict[str, Loci] = {}

    def loci_for(self, network: Network) -> Loci:
        """Rooted as the network is shown."""
        if (root := self._root_of(network)) is None:
            return self._loci
        if root not in self._views:
            self._views[root] = rooted_on_species(self._loci, root)
        return self._views[root]

    def shown(self, network: Network) -> Network:
        root = self._root_of(network)
        rooted = root and rooted_on(network, [root])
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
        return ScoredNetwork(shown, pseudo_scorer(self.loci_for(network)).score(shown))

    def _root_of(self, network: Network) -> str | None:
        if self._usual_root in below_hybrids(network):
            return _species_near_root(self._loci, [network])
        return self._usual_root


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
