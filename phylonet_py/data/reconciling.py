"""Rooting and refining gene trees for the fewest extra lineages on a species tree."""

import numpy as np

from phylonet_py._core.parsimony.reconcile import Refiner, Rooter
from phylonet_py._core.trees import tree_edits
from phylonet_py.data.extra_lineages import require_species_tree
from phylonet_py.data.species import as_loci
from phylonet_py.errors import InputError
from phylonet_py.formats.tree_files import TreesLike, read_gene_trees
from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci
from phylonet_py.model.network import Network
from phylonet_py.model.taxon_map import TaxonMap


def root_on_species_tree(
    trees: TreesLike, species_tree: Network, taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Roots each tree where it has the fewest extra lineages on the species tree.

    Of equally good edges, the one that best separates the two sides of the species root wins.
    Where only a resolution of a polytomy would give such an edge, the polytomy becomes the root.
    """
    loci = as_loci(trees, taxon_map, keep_lengths=True)
    trees = loci.trees
    roots = Rooter(trees, *_flattened(species_tree, loci)).best_roots()
    return trees.with_nodes(tree_edits.reroot(trees, *roots)).as_rooted()


def refine_polytomies(
    trees: TreesLike, species_tree: Network, taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Groups the children of a polytomy that make up a species cluster, or lie in one species."""
    loci = as_loci(trees, taxon_map, keep_lengths=True)
    trees = loci.trees
    return trees.with_nodes(Refiner(trees, *_flattened(species_tree, loci)).refine())


def require_two_way_root(species_tree: Network) -> None:
    """Tree programs write unrooted trees with a three-way root, which says nothing of the root."""
    ways = next((len(edges) for edges in species_tree.edges_below if len(edges) > 1), 0)
    if ways != 2:
        raise InputError(
            f"The species tree to root on must itself be rooted, but its root has {ways} "
            "children, not 2. Name its outgroup with --outgroup too."
        )


def _flattened(species_tree: Network, loci: Loci) -> tuple[GeneTrees, Ints]:
    """The species tree as the kernels read it, and its leaf for each of `trees.taxa`."""
    require_species_tree(species_tree, loci)
    flat = read_gene_trees(species_tree.to_newick(numbers=False, inner_labels=False))
    leaf = {flat.taxa[taxon]: node for node, taxon in enumerate(flat.taxon.tolist()) if taxon >= 0}
    # A taxon that occurs in no tree takes the 0 at the end, which is never read.
    return flat, np.array([*map(leaf.get, loci.species), 0], dtype=np.int32)[loci.species_of_taxon]
