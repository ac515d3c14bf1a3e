"""Rooting gene trees on outgroups, whatever node they were written from."""

from libc.limits cimport INT_MAX

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Forest, ForestBuilder, Tree
from phylonet_py._core.trees.tree_edits cimport draft_rerooted, keep_rooted

import numpy as np


cpdef enum Outcome:
    UNROOTED   # the tree lacks an outgroup or an ingroup
    SEPARATED  # an edge has the outgroup on one side and the ingroup on the other
    LARGEST    # rooted on the largest clade of outgroup tips
    TIED       # several were as large, and the names decided


cdef struct Side:
    # The tips on one side of an edge.
    int outgroup
    int ingroup
    int names  # the sum of the outgroup tips' ranks by name, which breaks ties


cdef struct Junction:
    # A node, by the branches that meet there.
    int mixed  # branches with an ingroup tip
    int pure   # tips in the other branches


cdef struct Choice:
    int below  # the node under the edge; 0 for none
    bint outgroup_below
    Outcome outcome


def root_on_outgroup(trees, const int[::1] tier not None, const int[::1] rank not None, bint prune):
    """Roots each tree on its tips of the lowest `tier` present; a negative one is never a root.

    With `prune`, those outside the clade that is rooted on are removed. Returns the arrays of the
    trees that could be rooted, and each tree's Outcome.
    """
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Arena arena = Arena()
    cdef int* work = <int*> arena.take(2 * forest.largest * sizeof(int))
    cdef Side* below = <Side*> arena.take(forest.largest * sizeof(Side))
    cdef Junction* junctions = <Junction*> arena.take(forest.largest * sizeof(Junction))
    cdef unsigned char[::1] outcomes = np.zeros(forest.count, dtype=np.uint8)
    cdef Tree tree
    cdef Choice choice
    cdef Py_ssize_t index
    cdef int node
    cdef bint under
    if tier.shape[0] != forest.taxon_count or rank.shape[0] != forest.taxon_count:
        raise ValueError("One tier and one rank for each taxon are needed.")
    for index in range(forest.count):
        tree = forest.tree(index)
        count_sides(&tree, &tier[0], &rank[0], below)
        if not (below[0].outgroup and below[0].ingroup):
            continue
        choice = separating_edge(&tree, below)
        if not choice.below:
            choice = largest_clade(&tree, below, junctions)
        draft_rerooted(builder, &tree, choice.below, work)
        for node in range(tree.size if prune else 0):
            # The clade under the new root's first edge is drafted first.
            under = work[node] < work[tree.parent[choice.below]]
            if tree.taxon[node] >= 0 and below[node].outgroup and under != choice.outgroup_below:
                builder.draft.taxon[work[node]] = -1
        keep_rooted(builder)
        outcomes[index] = choice.outcome
    return builder.finish(), outcomes.base


cdef void count_sides(const Tree* tree, const int* tier, const int* rank, Side* below) noexcept:
    cdef int node, taxon, lowest = INT_MAX
    cdef Side* above
    for node in range(tree.size):
        if tree.taxon[node] >= 0 and tier[tree.taxon[node]] >= 0:
            lowest = min(lowest, tier[tree.taxon[node]])
    for node in range(tree.size):
        taxon = tree.taxon[node]
        below[node] = Side(0, taxon >= 0, 0)
        if taxon >= 0 and tier[taxon] == lowest:
            below[node] = Side(1, 0, rank[taxon])
    for node in range(tree.size - 1, 0, -1):
        above = &below[tree.parent[node]]
        above.outgroup += below[node].outgroup
        above.ingroup += below[node].ingroup
        above.names += below[node].names


cdef inline Side side_of(const Side* below, int node, bint under) noexcept:
    if under:
        return below[node]
    return Side(
        below[0].outgroup - below[node].outgroup,
        below[0].ingroup - below[node].ingroup,
        below[0].names - below[node].names,
    )


cdef Choice separating_edge(const Tree* tree, const Side* below) noexcept:
    cdef Side side
    cdef int node, under
    for node in range(1, tree.size):
        for under in range(2):
            side = side_of(below, node, under)
            if side.ingroup == 0 and side.outgroup == below[0].outgroup:
                return Choice(node, under, SEPARATED)
    return Choice(0, False, UNROOTED)


cdef Choice largest_clade(const Tree* tree, const Side* below, Junction* junctions) noexcept:
    """The branches of outgroup tips at one polytomy count together, and the largest is kept."""
    cdef Choice best = Choice(0, False, UNROOTED)
    cdef Side side, best_side = Side(0, 0, 0)
    cdef int node, under, at, best_at = -1, most = 0
    for node in range(tree.size):
        junctions[node] = Junction(0, 0)
    for node in range(1, tree.size):
        for under in range(2):
            side, at = side_of(below, node, under), tree.parent[node] if under else node
            junctions[at].mixed += side.ingroup > 0
            junctions[at].pure += 0 if side.ingroup else side.outgroup
    for node in range(1, tree.size):
        for under in range(2):
            side, at = side_of(below, node, under), tree.parent[node] if under else node
            # Beside a single mixed branch, the clade goes on past this node.
            if side.ingroup or junctions[at].pure < most:
                continue
            if junctions[at].mixed == 1 and junctions[at].pure < below[0].outgroup:
                continue
            if junctions[at].pure > most:
                most, best.outcome, best_side = junctions[at].pure, LARGEST, Side(0, 0, 0)
            elif at != best_at:
                best.outcome = TIED
            if side.outgroup > best_side.outgroup or (
                side.outgroup == best_side.outgroup and side.names < best_side.names
            ):
                best.below, best.outgroup_below, best_side, best_at = node, under, side, at
    return best
