"""Extra lineages (deep coalescences) of gene trees on a species tree."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phylonet_py._core.parsimony.clusters import cluster_costs
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Edge, Network
from phylonet_py.model.numbers import java_double
from phylonet_py.model.taxon_map import TaxonMap, require_species


class TreeLineages(NamedTuple):
    """A species tree, and the weighted extra lineages on each of `tree.edges`."""

    tree: Network
    by_edge: tuple[float, ...]

    @property
    def total(self) -> float:
        return math.fsum(self.by_edge)

    def to_newick(self) -> str:
        """As PhyloNet prints it: each count follows the edge's length, or stands in its place."""
        edges = [
            Edge(parent, child, count) if length is None else Edge(parent, child, length, count)
            for (parent, child, length, *_), count in zip(
                self.tree.edges, self.by_edge, strict=True
            )
        ]
        return f"{Network(self.tree.labels, edges).to_newick()[:-1]}:{java_double(0)};"


def count_extra_lineages(
    species_tree: Network,
    trees: TreesLike,
    taxon_map: TaxonMap | None = None,
    *,
    unrooted: bool = False,
) -> TreeLineages:
    """The fewest over all resolutions of the gene trees and, if `unrooted`, over all roots."""
    loci = as_loci(trees, taxon_map)
    require_species_tree(species_tree, loci)
    species = loci.species
    bit = {name: 1 << index for index, name in enumerate(species)}
    below = [bit.get(label, 0) for label in species_tree.labels]
    for node in reversed(range(len(below))):
        if edges := species_tree.edges_below[node]:
            below[node] = sum(below[edge.child] for edge in edges)
    clusters = as_rows([below[edge.child] for edge in species_tree.edges], len(species))
    costs = cluster_costs(loci.trees, loci.species_of_taxon, clusters, unrooted)
    return TreeLineages(species_tree, tuple(costs.tolist()))


def require_species_tree(species_tree: Network, loci: Loci) -> None:
    """Refuses one that is no tree or lacks a sampled species."""
    if species_tree.reticulations:
        raise InputError("The species tree has reticulations; a tree is needed here.")
    require_species(loci.species, species_tree.taxa, "species tree")


def as_rows(clusters: Sequence[int], bits: int) -> NDArray[np.uint64]:
    """Sets of species as the kernels read them: words with the most significant first."""
    words = bits // 64 + 1
    packed = b"".join(cluster.to_bytes(8 * words) for cluster in clusters)
    return np.frombuffer(packed, dtype=">u8").astype(np.uint64).reshape(-1, words)
