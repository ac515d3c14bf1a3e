"""Whether the branch lengths of gene trees can be times in coalescent units."""

import math

import numpy as np

from phylonet_py._core.likelihood.timed_trees import tree_shapes
from phylonet_py.errors import InputError, notes
from phylonet_py.model.gene_trees import GeneTrees

# By how much of a tree's height its tips may fall short of the highest. PhyloNet's tutorial, on
# trees estimated without a clock, has a median of 0.3.
_NOTED_SHORTFALL = 0.1
_HOPELESS_SHORTFALL = 0.6
# How unlikely trees this short must be under every network, to be called too short.
_LOG_CHANCE = math.log(1e-6)
# Beyond this, sums of heights could overflow.
_TALLEST = 1e100

_ADVICE = (
    "Lengths in substitutions per site are no times: date the trees and scale them to coalescent "
    "units, or use their topologies alone (leave out -bl)"
)


def check_times(trees: GeneTrees) -> str:
    """Refuses trees without a density. Returns why the rest cannot be times at all, or nothing."""
    heights, shortest_paths, shortest_edges = tree_shapes(trees)
    tips = trees.summary.tips
    for faulty, fault in (
        (trees.sizes < 2 * tips - 1, "has a polytomy or a three-way root"),
        (np.isnan(shortest_edges), "lacks a branch length"),
        (shortest_edges < 0, "has a negative branch length"),
        (~(heights < _TALLEST), f"has a branch length above {_TALLEST:g}"),
    ):
        if faulty.any():
            raise InputError(
                f"Gene {trees.describe(int(faulty.argmax()))} {fault}, so no network can hold it "
                f"({faulty.sum()} of {len(trees)} trees are like it). The likelihood with branch "
                "lengths needs rooted, binary trees whose lengths are times in coalescent units."
            )
    if not (tips > 1).any():
        return ""
    shortfalls = np.divide(
        heights - shortest_paths, heights, out=np.zeros(len(trees)), where=heights > 0
    )
    worst = int(shortfalls.argmax())
    example = (
        f"in {trees.describe(worst)} the tips are from {shortest_paths[worst]:.3g} to "
        f"{heights[worst]:.3g} below the root"
    )
    if np.median(shortfalls[tips > 1]) > _HOPELESS_SHORTFALL:
        return f"Most gene trees are far from ultrametric: {example}. {_ADVICE}"
    independent = len(trees) if trees.locus is None else len(set(trees.locus))
    mean = float(heights[tips > 1].mean())
    if _too_short(mean, min(independent, int((tips > 1).sum()))):
        return (
            f"The gene trees are too short for any network: their mean height is {mean:.3g}, and "
            f"in coalescent units the last two lineages alone wait 1 on average. {_ADVICE}"
        )
    if uneven := int((shortfalls > _NOTED_SHORTFALL).sum()):
        notes.warning(
            "%d of %d gene trees are not ultrametric: %s. Each node is put as high as its longest "
            "path to a tip. The lengths must be times in coalescent units, not substitutions",
            uneven,
            len(trees),
            example,
        )
    return ""


def _too_short(mean_height: float, count: int) -> bool:
    """Chernoff's bound on the mean of `count` exponential waits."""
    return mean_height < 1 and (
        mean_height == 0 or count * (math.log(mean_height) + 1 - mean_height) < _LOG_CHANCE
    )
