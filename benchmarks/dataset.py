"""Gene trees as text, in the form that every program under test can read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from phylonet_py import GeneTrees, Network, read_gene_trees


@dataclass(frozen=True)
class Dataset:
    """`truth` is the network that the trees came from as Rich Newick, or empty if unknown."""

    name: str
    newicks: tuple[str, ...]
    truth: str

    @staticmethod
    def from_files(name: str, nexus: Path, truth: Path | None = None) -> "Dataset":
        newicks = read_gene_trees(nexus).to_newick()
        return Dataset(name, tuple(newicks), truth.read_text().strip() if truth else "")

    @property
    def network(self) -> Network:
        return Network.from_newick(self.truth)

    @property
    def trees(self) -> GeneTrees:
        return read_gene_trees("\n".join(self.newicks))

    def first(self, count: int) -> "Dataset":
        return replace(self, newicks=self.newicks[:count])

    def script(self, command: str, **networks: str) -> str:
        """A PhyloNet file with trees gt0, gt1, ..., the named networks and one command."""
        named = [f"Network {name} = {newick}" for name, newick in networks.items()]
        trees = [f"Tree gt{number} = {newick}" for number, newick in enumerate(self.newicks)]
        commands = [f"{command};"] if command else []
        blocks = [("NETWORKS", named), ("TREES", trees), ("PHYLONET", commands)]
        return "#NEXUS\n" + "".join(_block(name, lines) for name, lines in blocks if lines)


def _block(name: str, lines: Sequence[str]) -> str:
    return "\n".join([f"BEGIN {name};", *lines, "END;\n"])
