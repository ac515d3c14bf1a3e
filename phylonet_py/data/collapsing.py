"""Contracting the edges that resolve nothing."""

import math

import numpy as np

from phylonet_py._core.trees import tree_edits
from phylonet_py.data.species import trees_and_map
from phylonet_py.errors import InputError, notes
from phylonet_py.formats.tree_files import TreesLike
from phylonet_py.model.arrays import Bools
from phylonet_py.model.gene_trees import GeneTrees

# Tree programs join identical sequences by edges of 0, or of one to three times 1e-6.
NEXT_TO_NO_LENGTH = 3e-6
# An input without one edge this long has its lengths in another unit, or only as placeholders.
ORDINARY_LENGTH = 1e-4
# On a scale of 100, a poor locus may have no support above 1. More of them are on another scale.
_POOR_SHARE = 0.01


def collapse(trees: TreesLike, threshold: float) -> GeneTrees:
    """Contracts the edges whose support is below `threshold`; an edge without support is kept."""
    trees, _ = trees_and_map(trees, None)
    check_supports(trees, threshold)
    if bare := np.count_nonzero(without_support(trees)):
        notes.warning("%d gene trees have no support values; their edges are kept", bare)
    return contracted(trees, threshold=threshold)


def contracted(trees: GeneTrees, threshold: float = -math.inf, shortest: float = 0) -> GeneTrees:
    return trees.with_nodes(tree_edits.contract(trees, threshold, shortest))


def without_support(trees: GeneTrees) -> Bools:
    """Two root edges may have lost their labels, so only a larger tree must show support."""
    summary = trees.summary
    resolved = trees.sizes - summary.tips > np.where(summary.root_children == 2, 2, 1)
    return np.asarray(resolved & np.isnan(summary.highest_support))


def check_supports(trees: GeneTrees, threshold: float) -> None:
    """Refuses a threshold that is not on the scale of every file and tree."""
    if not threshold >= 0:
        raise InputError(f"The support threshold must be a number, zero or more, not {threshold}.")
    if trees.ambiguous_support:
        raise InputError(
            "Some labels hold four or more numbers, such as 88/95/41.2/37.5. Say which is the "
            "support with --support-value POSITION."
        )
    highest = trees.summary.highest_support
    if np.isnan(highest).all() and without_support(trees).any():
        raise InputError(
            f"Edges cannot be collapsed below {threshold:g}: no gene tree has support "
            "(bootstrap) values, in node labels or as :length:support."
        )
    if 0 < threshold < 1 and (highest > 1).any():
        raise InputError(
            f"The support threshold {threshold:g} would collapse next to nothing, because supports "
            f"go above 1, as in {trees.describe(int(np.argmax(highest > 1)))}. "
            f"Did you mean {threshold * 100:g}?"
        )
    fractions = (highest > 0) & (highest <= 1)
    source = np.unique(trees.source_numbers, return_inverse=True)[1]
    fractions &= (np.bincount(source, fractions) > _POOR_SHARE * np.bincount(source))[source]
    if threshold > 1 and fractions.any():
        remedy = f"Did you mean {threshold / 100:g}?"
        if (highest > 1).any():
            remedy = "Other trees have supports up to 100; put all on one scale."
        raise InputError(
            f"The support threshold {threshold:g} would erase {np.count_nonzero(fractions)} gene "
            f"trees whose supports lie between 0 and 1, such as "
            f"{trees.describe(int(fractions.argmax()))}. {remedy}"
        )
