"""Rooting on an outgroup."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from phylonet_py._core.trees import outgroups, tree_edits
from phylonet_py._core.trees.outgroups import Outcome
from phylonet_py.data.batches import with_some_replaced
from phylonet_py.data.changes import told
from phylonet_py.data.pruning import tips_named
from phylonet_py.data.species import trees_and_map
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Ints
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.taxon_map import TaxonMap

NOTHING_TO_ROOT = "No gene tree holds both an outgroup and another taxon."


def root_on_outgroup(
    trees: TreesLike, outgroup: Sequence[str], taxon_map: TaxonMap | None = None
) -> GeneTrees:
    """Roots each tree on the edge between the outgroup tips that it holds and the rest.

    Where there is no such edge, their largest clade roots the tree and the others are pruned from
    it. Trees that cannot be rooted are left out.
    """
    trees, taxon_map = trees_and_map(trees, taxon_map)
    rooted, outcomes = rooted_on_tiers(trees, outgroup_tiers(trees, outgroup, taxon_map))
    if not len(rooted):
        raise InputError(NOTHING_TO_ROOT)
    apart = int(np.count_nonzero(outcomes > Outcome.SEPARATED))
    changes = Counter(trees_unrootable=len(trees) - len(rooted), trees_outgroup_apart=apart)
    for text in told(changes, len(trees)).values():
        notes.warning("%s", text)
    return rooted


def outgroup_tiers(
    trees: GeneTrees, names: Collection[str], taxon_map: TaxonMap | None, ranked: bool = False
) -> Ints:
    """Per taxon: -1 in the ingroup; else 0, or if `ranked` the place of its name."""
    groups = list(enumerate(tips_named(trees, names, taxon_map, "Outgroup")))
    tier = {tip: place * ranked for place, tips in reversed(groups) for tip in tips}
    return np.array([tier.get(tip, -1) for tip in trees.taxa], dtype=np.int32)


def rooted_on_tiers(
    trees: GeneTrees, tiers: Ints, prune: bool = True
) -> tuple[GeneTrees, NDArray[np.uint8]]:
    """Those that can be rooted, each on its lowest tier, and every tree's Outcome."""
    nodes, outcomes = outgroups.root_on_outgroup(trees, tiers, _ranks(trees), prune)
    return trees.select(outcomes != Outcome.UNROOTED).with_nodes(nodes).as_rooted(), outcomes


def in_standard_form(trees: GeneTrees) -> GeneTrees:
    """One spelling for each unrooted tree, so that no later tie depends on how it was written."""
    rooted, outcomes = rooted_on_tiers(trees, _ranks(trees), prune=False)
    ordered = rooted.with_nodes(tree_edits.ordered(rooted, _ranks(trees)))
    return with_some_replaced(trees, outcomes != Outcome.UNROOTED, ordered)


def _ranks(trees: GeneTrees) -> Ints:
    return np.argsort(np.argsort(np.array(trees.taxa, dtype=object))).astype(np.int32)
