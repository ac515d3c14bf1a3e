"""Edits applied to every tree of a GeneTrees. Each returns the arrays of a new one."""

from libc.limits cimport INT_MAX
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


def contract(trees, double threshold, double shortest):
    """Contracts inner edges with support below `threshold`, keeping path lengths.

    One without support goes if it is shorter than `shortest`, unless it ends at a two-way root or
    all lengths of its tree are 0.
    """
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Tree* draft = &builder.draft
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node, above, root_children
    cdef bint measured, gone
    for index in range(forest.count):
        tree = forest.tree(index)
        draft_copy(builder, &tree)
        root_children, measured = 0, False
        for node in range(1, tree.size):
            root_children += tree.parent[node] == 0
            measured |= draft.length[node] > 0
        for node in range(1, tree.size):
            above = draft.parent[node]
            gone = draft.support[above] < threshold
            if measured and isnan(draft.support[above]) and abs(tree.length[above]) < shortest:
                gone = tree.parent[above] > 0 or root_children > 2
            if above > 0 and gone:
                draft.parent[node] = draft.parent[above]
                if not isnan(draft.length[above]):
                    draft.length[node] += draft.length[above]
        builder.keep_draft()
    return builder.finish()


def prune(trees, const unsigned char[:, :] kept not None):
    """Keeps the tips that are true in each tree's row. Also gives which trees are left."""
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node
    if kept.shape[0] != forest.count or kept.shape[1] != forest.taxon_count:
        raise ValueError("One choice for each tree and taxon is needed.")
    left = np.zeros(forest.count, dtype=bool)
    for index in range(forest.count):
        tree = forest.tree(index)
        draft_copy(builder, &tree)
        for node in range(tree.size):
            if tree.taxon[node] >= 0 and not kept[index, tree.taxon[node]]:
                builder.draft.taxon[node] = -1
        left[index] = builder.keep_draft()
    return builder.finish(), left


cdef int draft_rerooted(ForestBuilder builder, const Tree* tree, int below, int* work) except -1:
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


def ordered(trees, const int[::1] rank not None):
    """Puts the children of each node in the order of the lowest `rank` among their tips."""
    cdef Forest forest = Forest(trees)
    cdef ForestBuilder builder = ForestBuilder()
    cdef Arena arena = Arena()
    cdef int* lowest = <int*> arena.take(4 * forest.largest * sizeof(int))
    cdef int* end = lowest + forest.largest
    cdef int* place = end + forest.largest
    cdef int* waiting = place + forest.largest
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node, child, height, first, at
    if rank.shape[0] != forest.taxon_count:
        raise ValueError("One rank for each taxon is needed.")
    for index in range(forest.count):
        tree = forest.tree(index)
        find_clade_ends(&tree, end)
        for node in range(tree.size):
            lowest[node] = rank[tree.taxon[node]] if tree.taxon[node] >= 0 else INT_MAX
        for node in range(tree.size - 1, 0, -1):
            lowest[tree.parent[node]] = min(lowest[tree.parent[node]], lowest[node])
        builder.start_draft(tree.size)
        builder.draft.size, waiting[0], height = 0, 0, 1
        while height:
            height -= 1
            node, first = waiting[height], height
            at = place[tree.parent[node]] if node else -1
            place[node] = draft_node(&builder.draft, &tree, at, tree.taxon[node], node)
            child = node + 1
            while child < end[node]:
                at = height
                while at > first and lowest[waiting[at - 1]] <= lowest[child]:
                    waiting[at] = waiting[at - 1]
                    at -= 1
                waiting[at], height, child = child, height + 1, end[child]
        builder.keep_draft()
    return builder.finish()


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
