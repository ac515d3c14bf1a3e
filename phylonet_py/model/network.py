"""The one network type: any rooted tree or network, with or without its numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from phylonet_py.model.editing import tidied
from phylonet_py.model.ete import to_ete3
from phylonet_py.model.graph import Edge, Graph
from phylonet_py.model.isomorphism import match_nodes
from phylonet_py.model.newick_reading import DEFAULT_GAMMA_TOLERANCE, parse_network
from phylonet_py.model.newick_writing import write_network

if TYPE_CHECKING:
    import ete3

__all__ = ["DEFAULT_GAMMA_TOLERANCE", "Edge", "Network"]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Network(Graph):
    """An immutable rooted network. `Graph` describes its nodes and edges."""

    @staticmethod
    def from_newick(text: str, *, tolerance: float = DEFAULT_GAMMA_TOLERANCE) -> "Network":
        """Reads Rich Newick. A node's gammas must sum to 1 within `tolerance`."""
        return parse_network(Network, text, tolerance)

    def to_newick(self, *, numbers: bool = True, inner_labels: bool = True) -> str:
        """Rich Newick as PhyloNet writes it; without `numbers`, the topology alone."""
        return write_network(self, numbers, inner_labels)

    def to_ete3(self) -> "ete3.Tree":
        """This tree as an `ete3.Tree`. Of a network, convert `major_tree()`."""
        return to_ete3(self)

    def major_tree(self) -> "Network":
        """The tree left when each reticulation keeps only its major edge."""
        kept = [edge for edge in self.edges if edge is self.major_edge(edge.child)]
        return tidied(self, kept, self.taxa)

    def same_topology(self, other: "Network") -> bool:
        """Whether the two are isomorphic with their taxa in place; numbers are ignored."""
        return match_nodes(self, other) is not None

    def __repr__(self) -> str:
        return f"Network.from_newick({self.to_newick()!r})"
