"""Contracting weak edges and dropping tips."""

from collections.abc import Collection

import numpy as np

from phylonet_py._core.trees import tree_edits
from phylonet_py.errors import InputError, did_you_mean, notes
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele


def collapse(trees: GeneTrees, threshold: float, *, keep_support: bool = True) -> GeneTrees:
    """Contracts the edges whose support is below `threshold`; an edge without support is kept."""
    if not threshold >= 0:
        raise InputError(f"The support threshold must be a number, zero or more, not {threshold}.")
    summary = trees.summary
    unsupported = np.isnan(summary.highest_support)
    # Two root edges may have lost their labels, so only a larger tree must show support.
    resolved = trees.sizes - summary.tips > np.where(summary.root_children == 2, 2, 1)
    if unsupported.all() and resolved.any():
        raise InputError(
            f"Edges cannot be collapsed below {threshold:g}: no gene tree has support "
            "(bootstrap) values, in node labels or as :length:support."
        )
    if threshold > 1 and not unsupported.all() and np.nanmax(summary.highest_support) <= 1:
        raise InputError(
            f"The support threshold {threshold:g} would erase every gene tree, because all "
            f"supports lie between 0 and 1. Did you mean {threshold / 100:g}?"
        )
    if 0 < threshold < 1 and (summary.highest_support > 1).any():
        notes.warning(
            "supports go above 1, so the threshold %g collapses almost nothing; did you mean %g?",
            threshold,
            threshold * 100,
        )
    if bare := np.count_nonzero(unsupported & resolved):
        notes.warning("%d gene trees have no support values; their edges are kept", bare)
    return trees.with_nodes(tree_edits.collapse(trees, threshold, keep_support))


def keep_taxa(
    trees: GeneTrees, names: Collection[str], taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Prunes every tip but those named, or of a named species. Emptied trees are dropped."""
    kept = {tip for tips in tips_named(trees, names, taxon_map, "Taxon") for tip in tips}
    new_taxon = [index if tip in kept else -1 for index, tip in enumerate(trees.taxa)]
    nodes, left = tree_edits.relabel(trees, np.array(new_taxon, dtype=np.int32))
    return trees.select(left).with_nodes(nodes)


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
