"""What the loci say of each reticulation: its direction, its donor, and which loci carry it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from phylonet_py.criteria.base import Scorer
from phylonet_py.errors import InputError
from phylonet_py.model.arrays import Floats
from phylonet_py.model.network import Edge, Network
from phylonet_py.networks.canonical import undirected_shape
from phylonet_py.networks.clades import minor_edge
from phylonet_py.networks.timing import unsampled_donors

# Either parent keeps this much when a locus is scored for the other, so that none is impossible.
_TRACE = 1e-3


@dataclass(frozen=True)
class Evidence:
    direction_determined: bool  # False if a network that is not worse has the edges turned
    unsampled_donor: bool | None  # None if the root, and so the order of events, is not known


def reversals(network: Network) -> Iterator[Network]:
    """The networks in which one edge into a reticulation runs the other way."""
    for node in network.hybrids:
        for turned in network.edges_above[node]:
            tail = turned.parent
            if len(network.edges_above[tail]) != 1:
                continue
            gammas = {tail: 1 - (turned.gamma or 0.5), node: None}
            edges = [
                e._replace(gamma=gammas.get(e.child, e.gamma))
                for e in network.edges
                if e is not turned
            ]
            with suppress(InputError):  # a cycle
                yield Network(network.labels, [*edges, Edge(node, tail, 0.1, None, turned.gamma)])


def evidence_for(
    network: Network, plausible: Sequence[Network], rooted: bool
) -> dict[int, Evidence]:
    """By hybrid node."""
    shape, unsampled = undirected_shape(network), unsampled_donors(network)
    turned = [
        {other.taxa_below[node] for node in other.hybrids}
        for other in plausible
        if undirected_shape(other) == shape
    ]
    return {
        node: Evidence(
            all(network.taxa_below[node] in hybrids for hybrids in turned),
            node in unsampled if rooted else None,
        )
        for node in network.hybrids
    }


def locus_support(judge: Scorer, network: Network, node: int) -> Floats:
    """Each locus's score if all of it takes the minor edge, less that for the major edge."""

    def scores(gamma: float) -> Floats:
        minor = minor_edge(network, node)
        edges = [
            edge._replace(gamma=gamma if edge is minor else 1 - gamma)
            if edge.child == node
            else edge
            for edge in network.edges
        ]
        return judge.locus_scores(Network(network.labels, edges))

    return judge.to_loci * (scores(1 - _TRACE) - scores(_TRACE))
