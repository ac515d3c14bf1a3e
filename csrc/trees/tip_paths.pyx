"""Where the tips of a gene tree meet, in constant time for any two."""

from cpython.exc cimport PyErr_CheckSignals

from phylonet_py._core.trees.forest cimport Forest

import numpy as np


cdef class TipPaths:
    def __cinit__(self):
        self.arena = Arena()

    cdef int load(self, const Tree* tree) except -1 nogil:
        cdef int node, tip, level, root_children = 0
        cdef int levels = 32 - leading_zeros(tree.size)
        cdef int* row
        self.arena.reserve(&self.taxon, (3 + levels) * tree.size * sizeof(int))
        self.depth = self.taxon + tree.size
        self.node_depth = self.depth + tree.size
        self.meetings = self.node_depth + tree.size
        self.tips = 0
        for node in range(tree.size):
            self.node_depth[node] = self.node_depth[tree.parent[node]] + 1 if node else 0
            root_children += tree.parent[node] == 0
            if node and tree.taxon[node - 1] >= 0:
                self.meetings[self.tips - 1] = self.node_depth[node] - 1
            if tree.taxon[node] >= 0:
                self.taxon[self.tips] = tree.taxon[node]
                self.depth[self.tips] = self.node_depth[node]
                self.tips += 1
        self.two_way_root = root_children == 2
        for level in range(1, levels):
            row = self.meetings + (level - 1) * self.tips
            for tip in range(self.tips - (1 << level)):
                row[self.tips + tip] = min(row[tip], row[tip + (1 << (level - 1))])
        return 0


def summed_distances(trees, const int[::1] group_of_taxon not None, int groups):
    """For each pair of groups of tips, the weighted sums of the edges between them, and of 1."""
    cdef Forest forest = Forest(trees)
    cdef TipPaths paths = TipPaths()
    cdef const double[::1] weights = trees.weights
    cdef double[:, :, ::1] sums = np.zeros((groups, groups, 2))
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int first, second, one, other
    if group_of_taxon.shape[0] != forest.taxon_count or np.max(group_of_taxon) >= groups:
        raise ValueError("One group for each taxon is needed.")
    for index in range(forest.count):
        PyErr_CheckSignals()
        tree = forest.tree(index)
        paths.load(&tree)
        for first in range(paths.tips):
            one = group_of_taxon[paths.taxon[first]]
            for second in range(first if one >= 0 else 0):
                other = group_of_taxon[paths.taxon[second]]
                if other >= 0:
                    sums[one, other, 0] += weights[index] * edges_between(paths, first, second)
                    sums[one, other, 1] += weights[index]
    both_ways = sums.base + sums.base.transpose(1, 0, 2)
    return both_ways[..., 0], both_ways[..., 1]


def census(trees, const int[::1] species_of_taxon not None, int species):
    """Per tree and species, its tips (up to 255) and whether one is at the root. Per tree, the
    longest edge. Per taxon, whether some tree holds it twice."""
    cdef Forest forest = Forest(trees)
    cdef unsigned char[:, ::1] tips = np.zeros((forest.count, species), dtype=np.uint8)
    cdef unsigned char[:, ::1] at_root = np.zeros_like(tips)
    cdef double[::1] longest = np.zeros(forest.count)
    cdef Py_ssize_t[::1] last_tree = np.full(forest.taxon_count, -1, dtype=np.intp)
    cdef unsigned char[::1] repeated = np.zeros(forest.taxon_count, dtype=np.uint8)
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node, taxon, at
    if species_of_taxon.shape[0] != forest.taxon_count:
        raise ValueError("One species for each taxon is needed.")
    for index in range(forest.count):
        tree = forest.tree(index)
        for node in range(tree.size):
            taxon = tree.taxon[node]
            if tree.length and tree.length[node] > longest[index]:
                longest[index] = tree.length[node]
            if taxon < 0:
                continue
            repeated[taxon] |= last_tree[taxon] == index
            last_tree[taxon] = index
            at = species_of_taxon[taxon]
            if 0 <= at < species:
                tips[index, at] += tips[index, at] < 255
                at_root[index, at] |= tree.parent[node] == 0
    return tips.base, at_root.base.view(bool), longest.base, repeated.base.view(bool)
