"""Rooting on an outgroup, and telling whether trees need it."""

from collections.abc import Sequence

import numpy as np

from phylonet_py._core.trees import tree_edits
from phylonet_py.data.pruning import tips_named
from phylonet_py.errors import InputError, notes
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.taxon_map import TaxonMap, species_by_allele

HOW_TO_ROOT = (
    "Root them with --outgroup A,B or --root-on SPECIES_TREE, "
    "or take them as written with --as-rooted"
)


def root_on_outgroup(
    trees: GeneTrees, outgroup: Sequence[str], taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Roots each tree on the edge between the outgroup tips that it holds and the rest.

    Where there is no such edge, the first outgroup present roots the tree and the others are
    pruned from it. Trees that cannot be rooted are left out.
    """
    groups = tips_named(trees, outgroup, taxon_map, "Outgroup")
    rank = {tip: place for place, tips in reversed(list(enumerate(groups))) for tip in tips}
    ranks = np.array([rank.get(tip, -1) for tip in trees.taxa], dtype=np.int32)
    nodes, left, pruned = tree_edits.root_on_outgroup(trees, ranks)
    if not left.any():
        raise InputError("No gene tree holds both an outgroup and another taxon.")
    if lost := np.count_nonzero(~left):
        notes.warning("%d of %d gene trees cannot be rooted and are left out", lost, len(trees))
    if pruned:
        notes.warning(
            "in %d gene trees no edge separates the outgroup; there the first outgroup present "
            "is the root and the others are pruned",
            pruned,
        )
    return trees.select(left).with_nodes(nodes).as_rooted()


def looks_unrooted(trees: GeneTrees) -> bool:
    """Whether over 90% of the trees have a three-way root, as tree programs write them."""
    return bool(np.count_nonzero(trees.summary.root_children >= 3) > 0.9 * len(trees))


def refuse_marked_unrooted(trees: GeneTrees) -> None:
    if trees.unrooted.any():
        raise InputError(
            f"{np.count_nonzero(trees.unrooted)} gene trees are marked unrooted with [&U], such "
            f"as {trees.describe(int(trees.unrooted.argmax()))}. {HOW_TO_ROOT}."
        )


def refuse_unrooted(trees: GeneTrees) -> None:
    """Outside a script, a set that looks unrooted is ambiguous."""
    refuse_marked_unrooted(trees)
    if looks_unrooted(trees):
        raise InputError(
            f"The gene trees look unrooted: over 90% have a three-way root. {HOW_TO_ROOT}."
        )


def outgroup_species(
    trees: GeneTrees, outgroup: Sequence[str], taxon_map: TaxonMap | None
) -> tuple[str, ...]:
    """The sampled species that the outgroup names, directly or through an allele."""
    owner = species_by_allele(taxon_map or {})
    named = {name if name in (taxon_map or ()) else owner.get(name, name) for name in outgroup}
    return tuple(sorted(named.intersection(owner.get(tip, tip) for tip in trees.tips)))
