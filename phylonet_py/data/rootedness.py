"""Whether gene trees are rooted, and what follows if they are not."""

from enum import Enum, auto

import numpy as np

from phylonet_py._core.trees.tip_paths import census
from phylonet_py.errors import InputError, notes
from phylonet_py.model.arrays import Bools
from phylonet_py.model.gene_trees import GeneTrees
from phylonet_py.model.loci import Loci

HOW_TO_ROOT = (
    "Root them with --outgroup A,B or --root-on SPECIES_TREE, "
    "or take them as written with --as-rooted"
)
AS_ROOTED_VARIABLE = "PHYLONET_PY_AS_ROOTED"

# Three-way roots in this share of a file's trees, beyond what its other polytomies explain, are
# enough to make a false hybrid.
_LOW_SHARE = 0.05
_NEARLY_ALL = 0.9


class IfUnrooted(Enum):
    """What becomes of trees that look unrooted when no rooting was asked for."""

    KEEP = auto()  # as Loci that are not `rooted`
    REFUSE = auto()
    NEED_ONE_ROOT = auto()  # as written if all were written from one species, else refused
    AS_WRITTEN = auto()  # with a note
    NO_MATTER = auto()  # the work ignores roots


def look_unrooted(trees: GeneTrees) -> Bools:
    """The trees marked [&U], and those with a three-way root in files that have too many."""
    summary = trees.summary
    # A star is the same with or without a root.
    judged = trees.sizes > summary.tips + 1
    three_way = judged & (summary.root_children >= 3)
    missing_nodes = 2 * summary.tips - 1 - trees.sizes - (summary.root_children - 2)
    collapsed = judged * missing_nodes / np.maximum(summary.tips - 3, 1)
    source = np.unique(trees.source_numbers, return_inverse=True)[1]
    count, seen, explained = (np.bincount(source, w) for w in (judged, three_way, collapsed))
    unrooted = seen > np.minimum(_LOW_SHARE * count + 2 * explained, _NEARLY_ALL * count)
    return np.asarray(trees.unrooted | (three_way & unrooted[source]))


def judge_roots(loci: Loci, policy: IfUnrooted, sums_over_roots: bool) -> bool:
    """Whether the loci count as rooted. `sums_over_roots` lets trees marked [&U] pass."""
    trees = loci.trees
    doubted = look_unrooted(trees) & ~(trees.unrooted & sums_over_roots)
    if policy is IfUnrooted.NO_MATTER or not doubted.any():
        return True
    if policy is IfUnrooted.KEEP:
        return False
    first = int(doubted.argmax())
    sign = "are marked [&U]" if trees.unrooted[first] else "have a three-way root"
    cause = f"{np.count_nonzero(doubted)} {sign}, such as {trees.describe(first)}"
    if policy is IfUnrooted.REFUSE:
        raise InputError(f"The gene trees look unrooted: {cause}. {HOW_TO_ROOT}.")
    if policy is IfUnrooted.AS_WRITTEN:
        notes.warning("the gene trees look unrooted (%s), and are scored as written", cause)
    elif species := _species_at_roots(loci):
        notes.warning(
            "the gene trees look unrooted, and were written from '%s'. As in PhyloNet, the result "
            "is rooted on that species, whether or not it is an outgroup",
            species,
        )
    else:
        raise InputError(
            f"The gene trees look unrooted ({cause}), and their roots are scattered, which would "
            f"give a wrong result. {HOW_TO_ROOT} (or {AS_ROOTED_VARIABLE}=1)."
        )
    return True


def refuse_marked_unrooted(trees: GeneTrees) -> None:
    if trees.unrooted.any():
        raise InputError(
            f"{np.count_nonzero(trees.unrooted)} gene trees are marked unrooted with [&U], such "
            f"as {trees.describe(int(trees.unrooted.argmax()))}. {HOW_TO_ROOT}."
        )


def _species_at_roots(loci: Loci) -> str | None:
    """One that most trees hold, and that is at the root of nine in ten of those."""
    _, at_root, _, _ = census(loci.trees, loci.species_of_taxon, len(loci.species))
    holding, rooted = loci.copies[loci.of_tree] @ loci.present, loci.copies[loci.of_tree] @ at_root
    rooted[(rooted < _NEARLY_ALL * holding) | (2 * holding < holding.max())] = 0
    return loci.species[int(rooted.argmax())] if rooted.any() else None
