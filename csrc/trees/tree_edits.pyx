"""Edits applied to every tree of a GeneTrees. Each returns the arrays of a new one."""

from libc.math cimport NAN, isnan

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Forest, ForestBuilder, Tree, find_clade_ends

import numpy as np


cdef int draft_copy(ForestBuilder builder, const Tree* tree) except -1:
    cdef int node
    builder.start_draft(tree.size)
    for node in range(tree.size):
        builder.draft.parent[node] = tree.parent[node]
        builder.draft.taxon[node] = tree.taxon[node]
        builder.draft.length[node] = tree.length[node] if tree.length else NAN
        builder.draft.support[node] = tree.support[node] if tree.support else NAN
    return 0


def collapse(trees, double threshold, bint keep_support):
    """Contracts inner edges with support below the threshold, keeping path lengths."""
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Tree* draft = &builder.draft
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node, above
    for index in range(forest.count):
        tree = forest.tree(index)
        draft_copy(builder, &tree)
        for node in range(1, tree.size):
            above = draft.parent[node]
            if above > 0 and draft.support[above] < threshold:
                draft.parent[node] = draft.parent[above]
                if not isnan(draft.length[above]):
                    draft.length[node] += draft.length[above]
        for node in range(0 if keep_support else tree.size):
            draft.support[node] = NAN
        builder.keep_draft()
    return builder.finish()


def relabel(trees, const int[::1] new_taxon not None):
    """Renumbers the tips, pruning those sent to -1. Also gives which trees are left."""
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node
    if new_taxon.shape[0] != forest.taxon_count:
        raise ValueError("One new number for each taxon is needed.")
    left = np.zeros(forest.count, dtype=bool)
    for index in range(forest.count):
        tree = forest.tree(index)
        draft_copy(builder, &tree)
        for node in range(tree.size):
            if tree.taxon[node] >= 0:
                builder.draft.taxon[node] = new_taxon[tree.taxon[node]]
        left[index] = builder.keep_draft()
    return builder.finish(), left


cdef int draft_rerooted(ForestBuilder builder, const Tree* tree, int below, int* work) except -1:
    """Drafts the tree with a new root in the middle of the edge above `below`.

    `work` holds two numbers per node, and ends with each node's place in the draft.
    """
    cdef int* place = work
    cdef int* end = work + tree.size
    cdef Tree* draft = &builder.draft
    cdef int node, child, top
    builder.start_draft(tree.size + 1)
    find_clade_ends(tree, end)
    draft.size = 0
    draft_node(draft, tree, -1, -1, 0)
    for node in range(below, end[below]):
        top = 0 if node == below else place[tree.parent[node]]
        place[node] = draft_node(draft, tree, top, tree.taxon[node], node)
    child, top = below, 0
    while child > 0:
        # Each edge on the way to the old root turns round, with its length and support.
        node = tree.parent[child]
        top = place[node] = draft_node(draft, tree, top, -1, child)
        draft_range(draft, tree, node + 1, child, place)
        draft_range(draft, tree, end[child], end[node], place)
        child = node
    for node in (place[below], place[tree.parent[below]]):
        draft.length[node] /= 2
    return 0


cdef void draft_range(Tree* draft, const Tree* tree, int start, int stop, int* place) noexcept:
    cdef int node
    for node in range(start, stop):
        place[node] = draft_node(draft, tree, place[tree.parent[node]], tree.taxon[node], node)


cdef int draft_node(Tree* draft, const Tree* tree, int parent, int taxon, int edge) noexcept:
    cdef int node = draft.size
    draft.size += 1
    draft.parent[node] = parent
    draft.taxon[node] = taxon
    draft.length[node] = tree.length[edge] if tree.length else NAN
    draft.support[node] = tree.support[edge] if tree.support else NAN
    return node


cdef int keep_rooted(ForestBuilder builder) except -1:
    """Stores a rerooted draft. Its root is given, so no threshold may contract the root edges."""
    cdef Py_ssize_t start = builder.node_count
    cdef Py_ssize_t node
    builder.keep_draft()
    for node in range(start, builder.node_count if builder.stored.support else start):
        if builder.stored.parent[node] == 0:
            builder.stored.support[node] = NAN
    return 0


cdef int keep_rooted_at_node(ForestBuilder builder, int node, int other) except -1:
    """Stores a rerooted draft with its root moved down to `node`, whose sibling is `other`."""
    cdef int child
    for child in range(node, other):
        if builder.draft.parent[child] == node:
            builder.draft.parent[child] = 0
    builder.draft.length[other] *= 2
    return builder.keep_draft()


def reroot(trees, const int[::1] below not None, const unsigned char[::1] at_node not None):
    """Roots each tree on the edge above its node `below[i]`, or with `at_node[i]` at that node.

    Node 0 leaves the root where it is.
    """
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Arena arena = Arena()
    cdef int* work = <int*> arena.take(2 * forest.largest * sizeof(int))
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node
    if below.shape[0] != forest.count or at_node.shape[0] != forest.count:
        raise ValueError("One node for each tree is needed.")
    for index in range(forest.count):
        tree, node = forest.tree(index), below[index]
        if not 0 <= node < tree.size:
            raise ValueError("No such node.")
        if node:
            draft_rerooted(builder, &tree, node, work)
        else:
            draft_copy(builder, &tree)
        if not at_node[index]:
            keep_rooted(builder)
        elif node:
            keep_rooted_at_node(builder, work[node], work[tree.parent[node]])
        else:
            builder.keep_draft()
    return builder.finish()


cdef enum Role:
    PRUNED
    INGROUP
    OUTGROUP


cdef int separating_edge(const Tree* tree, const Role* role, int* work) noexcept:
    """The node below an edge with the outgroup on one side and the ingroup on the other, or 0."""
    cdef int* inside = work
    cdef int* outside = work + tree.size
    cdef int node
    for node in range(tree.size):
        inside[node] = role[node] == INGROUP
        outside[node] = role[node] == OUTGROUP
    for node in range(tree.size - 1, 0, -1):
        inside[tree.parent[node]] += inside[node]
        outside[tree.parent[node]] += outside[node]
    for node in range(1, tree.size if inside[0] and outside[0] else 0):
        if inside[node] == 0 and outside[node] == outside[0]:
            return node
        if outside[node] == 0 and inside[node] == inside[0]:
            return node
    return 0


def root_on_outgroup(trees, const int[::1] rank not None):
    """Roots on the tips whose `rank` is not negative; the lowest rank is the first outgroup.

    Where no edge separates them, only the first outgroup stays, or failing that its first tip.
    Returns the arrays, which trees are left, and how many lost an outgroup tip.
    """
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Arena arena = Arena()
    cdef int* work = <int*> arena.take(2 * forest.largest * sizeof(int))
    cdef Role* role = <Role*> arena.take(forest.largest * sizeof(Role))
    cdef Tree tree
    cdef Py_ssize_t index, pruned = 0
    cdef int node, first, below, attempt
    if rank.shape[0] != forest.taxon_count:
        raise ValueError("One rank for each taxon is needed.")
    left = np.zeros(forest.count, dtype=bool)
    for index in range(forest.count):
        tree = forest.tree(index)
        first = -1
        for node in range(tree.size):
            role[node] = PRUNED
            if tree.taxon[node] >= 0:
                role[node] = OUTGROUP if rank[tree.taxon[node]] >= 0 else INGROUP
            if role[node] == OUTGROUP:
                if first < 0 or rank[tree.taxon[node]] < rank[tree.taxon[first]]:
                    first = node
        for attempt in range(3):
            for node in range(tree.size if attempt else 0):
                if role[node] == OUTGROUP and node != first:
                    if attempt == 2 or rank[tree.taxon[node]] != rank[tree.taxon[first]]:
                        role[node] = PRUNED
            below = separating_edge(&tree, role, work)
            if below:
                break
        if not below:
            continue
        draft_rerooted(builder, &tree, below, work)
        for node in range(tree.size):
            if role[node] == PRUNED:
                builder.draft.taxon[work[node]] = -1
        keep_rooted(builder)
        left[index] = True
        pruned += attempt > 0
    return builder.finish(), left, pruned


def describe(trees):
    """Per tree: tips, children of the root and highest support. Per taxon: whether it occurs."""
    cdef Forest forest = Forest(trees)
    tips_array, degree_array = np.zeros((2, forest.count), dtype=np.int32)
    support_array = np.full(forest.count, np.nan)
    occurs_array = np.zeros(forest.taxon_count, dtype=np.uint8)
    cdef int[::1] tips = tips_array
    cdef int[::1] degree = degree_array
    cdef double[::1] support = support_array
    cdef unsigned char[::1] occurs = occurs_array
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node
    for index in range(forest.count):
        tree = forest.tree(index)
        for node in range(tree.size):
            degree[index] += tree.parent[node] == 0
            if tree.taxon[node] >= 0:
                tips[index] += 1
                occurs[tree.taxon[node]] = True
            elif tree.support and (isnan(support[index]) or tree.support[node] > support[index]):
                support[index] = tree.support[node]
    return tips_array, degree_array, support_array, occurs_array.view(bool)
