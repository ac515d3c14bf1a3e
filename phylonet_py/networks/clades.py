"""Names for the parts of a network that hold from one network to another."""

from collections.abc import Sequence
from dataclasses import dataclass

from phylonet_py.model.network import Edge, Network

Clade = tuple[str, ...]


@dataclass(frozen=True)
class Reticulation:
    """Clades are read off the major tree; the sisters leave out the hybrid clade."""

    node: int
    hybrid: Clade
    major_sister: Clade
    minor_sister: Clade
    gamma: float  # inherited from the side of the minor sister

    @property
    def identity(self) -> tuple[Clade, frozenset[Clade]]:
        """The same for either order of the sisters, which swap as gamma passes one half."""
        return self.hybrid, frozenset([self.major_sister, self.minor_sister])


def major_clades(network: Network) -> list[frozenset[str]]:
    """Per node, the taxa that it reaches by major edges. That may be none."""
    below: list[frozenset[str]] = [frozenset()] * len(network.labels)
    for leaf in network.leaves:
        below[leaf] = frozenset([network.labels[leaf]])
    for node in range(len(below) - 1, 0, -1):
        below[network.major_edge(node).parent] |= below[node]
    return below


def fork_clades(network: Network) -> dict[int, Clade]:
    """The clades of the major tree, other than single taxa and all of them, by their nodes."""
    below = major_clades(network)
    lowest = {clade: node for node, clade in enumerate(below) if 1 < len(clade) < len(below[0])}
    return {node: tuple(sorted(clade)) for clade, node in lowest.items()}


def below_hybrids(network: Network) -> set[str]:
    return {name for node in network.hybrids for name in network.taxa_below[node]}


def minor_edge(network: Network, hybrid: int) -> Edge:
    return next(e for e in network.edges_above[hybrid] if e is not network.major_edge(hybrid))


def reticulations_of(network: Network) -> list[Reticulation]:
    below = major_clades(network)

    def sister(edge: Edge, hybrid: frozenset[str]) -> Clade:
        node = edge.parent
        while node and below[node] <= hybrid:
            node = network.major_edge(node).parent
        return tuple(sorted(below[node] - hybrid))

    found = []
    for node in network.hybrids:
        hybrid = below[node] or network.taxa_below[node]
        minor = minor_edge(network, node)
        sisters = sister(network.major_edge(node), hybrid), sister(minor, hybrid)
        found.append(Reticulation(node, tuple(sorted(hybrid)), *sisters, minor.gamma or 0.0))
    return found


def most_similar(wanted: Reticulation, others: Sequence[Reticulation]) -> Reticulation:
    """By its clades, and then by its gamma."""
    return min(
        others,
        key=lambda other: (
            (other.identity != wanted.identity) + (other.hybrid != wanted.hybrid),
            abs(other.gamma - wanted.gamma),
        ),
    )
