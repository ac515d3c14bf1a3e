"""Dropping tips."""

from collections.abc import Collection

import numpy as np

from phylonet_py._core.trees import tree_edits
from phylonet_py.data.species import trees_and_map
from phylonet_py.errors import InputError, did_you_mean
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Bools
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele


def keep_taxa(
    trees: TreesLike, names: Collection[str], taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Prunes every tip but those named, or of a named species. Emptied trees are dropped."""
    trees, taxon_map = trees_and_map(trees, taxon_map)
    kept = {tip for tips in tips_named(trees, names, taxon_map, "Taxon") for tip in tips}
    return pruned(trees, np.array([tip in kept for tip in trees.taxa]))[0]


def pruned(trees: GeneTrees, kept: Bools) -> tuple[GeneTrees, Bools]:
    """The trees on some `taxa`, alike or by a row for each tree, and which trees are left."""
    nodes, left = tree_edits.prune(trees, np.broadcast_to(kept, (len(trees), len(trees.taxa))))
    return trees.select(left).with_nodes(nodes), left


def tips_named(
    trees: GeneTrees, names: Collection[str], taxon_map: TaxonMap | None, role: str
) -> list[list[str]]:
    """For each name, the tips of that species, or else the tip of that name."""
    names = [names] if isinstance(names, str) else list(names)
    owner = species_by_allele(taxon_map or {})
    tips = trees.tips
    by_species: dict[str, list[str]] = {}
    for tip in tips:
        by_species.setdefault(owner.get(tip, tip), []).append(tip)
    known = {tip: [tip] for tip in tips} | by_species
    for name in names:
        if name not in known:
            raise InputError(f"{role} '{name}' is in no gene tree.{did_you_mean(name, known)}")
    return [known[name] for name in names]
