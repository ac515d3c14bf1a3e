"""Gene trees as text, in the form that every program under test can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from phylonet_py import GeneTrees, Network, read_gene_trees


@dataclass(frozen=True)
class Dataset:
    """`truth` is the network that the trees came from, or a species tree, as Rich Newick."""

    name: str
    newicks: tuple[str, ...]
    truth: str

    @staticmethod
    def from_files(name: str, nexus: Path, truth: Path) -> "Dataset":
        newicks = re.findall(r"^Tree \w+ = (.*;)$", nexus.read_text(), re.MULTILINE)
        return Dataset(name, tuple(newicks), truth.read_text().strip())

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
        blocks = [("NETWORKS", named), ("TREES", trees), ("PHYLONET", [f"{command};"])]
        return "#NEXUS\n" + "".join(_block(name, lines) for name, lines in blocks if lines)


def _block(name: str, lines: Sequence[str]) -> str:
    return "\n".join([f"BEGIN {name};", *lines, "END;\n"])
