"""Sets of species, and the extra lineages on the species-tree edge above each.

A cluster is a Python integer, or a row of 64-bit words with the most significant first.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport lowest_bit
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.trees.forest cimport Forest, Tree, find_clade_ends

import numpy as np


def gene_clusters(trees, list cluster_of_taxon not None, bint unrooted):
    """The species sets of all clades; in unrooted trees, of both sides of every edge."""
    cdef Forest forest = Forest(trees)
    cdef Arena arena = Arena()
    cdef int* end = <int*> arena.take(forest.largest * sizeof(int))
    cdef list below = [0] * forest.largest
    cdef list after = [0] * (forest.largest + 1)
    cdef set found = set()
    cdef Tree tree
    cdef Py_ssize_t index
    cdef int node
    if len(cluster_of_taxon) != forest.taxon_count:
        raise ValueError("One cluster for each taxon is needed.")
    for index in range(forest.count):
        tree = forest.tree(index)
        for node in range(tree.size):
            below[node] = cluster_of_taxon[tree.taxon[node]] if tree.taxon[node] >= 0 else 0
        if unrooted:
            find_clade_ends(&tree, end)
            after[tree.size] = before = 0
            for node in range(tree.size - 1, -1, -1):
                after[node] = after[node + 1] | below[node]
            for node in range(1, tree.size):
                found.add(before | after[end[node]])
                before |= below[node]
        for node in range(tree.size - 1, 0, -1):
            below[tree.parent[node]] |= below[node]
            found.add(below[node])
        found.add(below[0])
    return found


cdef struct Sides:
    # Of one gene-tree node. Each bit stands for one of 64 clusters.
    uint64_t some_inside  # the edges counted so far: one leads to tips inside the cluster only
    uint64_t one_outside  # one does not
    uint64_t two_outside  # two do not
    uint64_t after        # all tips from this node on, in preorder, are inside


cdef inline void add_side(Sides* sides, uint64_t inside) noexcept nogil:
    sides.some_inside |= inside
    sides.two_outside |= sides.one_outside & ~inside
    sides.one_outside |= ~inside


cdef void add_lower_sides(const Tree* tree, const uint64_t* member, Sides* sides) noexcept nogil:
    cdef int node
    memset(sides, 0, tree.size * sizeof(Sides))
    for node in range(tree.size - 1, 0, -1):
        if tree.taxon[node] >= 0:
            add_side(&sides[tree.parent[node]], member[tree.taxon[node]])
        else:
            add_side(&sides[tree.parent[node]], ~sides[node].one_outside)


cdef void add_upper_sides(
    const Tree* tree, const uint64_t* member, Sides* sides, int* end
) noexcept nogil:
    cdef uint64_t before = ~(<uint64_t> 0)
    cdef int node
    find_clade_ends(tree, end)
    sides[tree.size].after = before
    for node in range(tree.size - 1, 0, -1):
        sides[node].after = sides[node + 1].after
        if tree.taxon[node] >= 0:
            sides[node].after &= member[tree.taxon[node]]
    for node in range(1, tree.size):
        if tree.taxon[node] >= 0:
            before &= member[tree.taxon[node]]
        else:
            add_side(&sides[node], before & sides[end[node]].after)


cdef void charge(
    const Sides* sides, int size, bint unrooted, double weight, double* costs
) noexcept nogil:
    """One lineage leaves the cluster for each node that maximal clades inside it hang from."""
    cdef uint64_t leaving, extra, seen = 0
    cdef int node
    for node in range(size):
        leaving = sides[node].two_outside if unrooted else sides[node].one_outside
        leaving &= sides[node].some_inside
        extra = leaving & seen
        seen |= leaving
        while extra:
            costs[lowest_bit(extra)] += weight
            extra &= extra - 1


def cluster_costs(
    trees, const int[::1] bit_of_taxon not None, const uint64_t[:, ::1] clusters not None,
    bint unrooted,
):
    """The weighted extra lineages of each cluster. A taxon with bit -1 is in none of them."""
    cdef Forest forest = Forest(trees)
    cdef const double[::1] weights = trees.weights
    cdef Py_ssize_t first, index, count = clusters.shape[0], words = clusters.shape[1]
    cdef double[::1] costs = np.zeros(count)
    cdef Arena arena = Arena()
    cdef Control control = Control()
    cdef Sides* sides = <Sides*> arena.take((forest.largest + 1) * sizeof(Sides))
    cdef int* end = <int*> arena.take(forest.largest * sizeof(int))
    cdef uint64_t* member = <uint64_t*> arena.take(forest.taxon_count * sizeof(uint64_t))
    cdef Tree tree
    cdef int taxon, bit
    cdef uint64_t word
    if bit_of_taxon.shape[0] != forest.taxon_count or weights.shape[0] != forest.count:
        raise ValueError("One bit for each taxon and one weight for each tree are needed.")
    if np.max(bit_of_taxon, initial=-1) >= 64 * words:
        raise ValueError("No such bit.")
    for first in range(0, count, 64):
        control.poll()
        for taxon in range(forest.taxon_count):
            member[taxon], bit = 0, bit_of_taxon[taxon]
            for index in range(min(64, count - first) if bit >= 0 else 0):
                word = clusters[first + index, words - 1 - bit // 64]
                member[taxon] |= (word >> bit % 64 & 1) << index
        for index in range(forest.count):
            tree = forest.tree(index)
            add_lower_sides(&tree, member, sides)
            if unrooted:
                add_upper_sides(&tree, member, sides, end)
            charge(sides, tree.size, unrooted, weights[index], &costs[first])
    return np.asarray(costs)
