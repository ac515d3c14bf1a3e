"""Roots and refines gene trees on a species tree (Yu, Warnow and Nakhleh 2011)."""

from libc.math cimport NAN
from libc.string cimport memset

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Forest, ForestBuilder, Tree, find_clade_ends

import numpy as np

# The gene tree's species fall into the subtrees under their common ancestor, here called halves.
# A set of tips has the species node of its half, or one of these.
cdef enum:
    EMPTY = -1
    MIXED = -2


cdef inline int merged(int first, int second) noexcept:
    if first == EMPTY or first == second:
        return second
    return first if second == EMPTY else MIXED


cdef class Reconciler:
    cdef Arena arena
    cdef Forest forest
    cdef Forest species_forest
    cdef Tree species
    cdef int* species_end
    cdef const int[::1] leaf_of_taxon

    # The gene tree in hand.
    cdef Tree tree
    cdef int* end
    cdef int* ancestor  # per node, the common ancestor of its species
    cdef int* tips      # per node

    def __cinit__(self, trees, species_tree, const int[::1] leaf_of_taxon not None):
        """`species_tree` is a GeneTrees of one; `leaf_of_taxon` has a node of it for each tip."""
        self.arena = Arena()
        self.forest = Forest(trees)
        self.species_forest = Forest(species_tree)
        self.leaf_of_taxon = leaf_of_taxon
        if self.species_forest.count != 1 or leaf_of_taxon.shape[0] != self.forest.taxon_count:
            raise ValueError("One species tree, and one of its leaves for each taxon, are needed.")
        self.species = self.species_forest.tree(0)
        if not all([0 <= leaf < self.species.size for leaf in leaf_of_taxon]):
            raise ValueError("No such leaf.")
        self.species_end = self.per_species_node()
        find_clade_ends(&self.species, self.species_end)
        self.end, self.ancestor, self.tips = self.per_node(), self.per_node(), self.per_node()

    cdef int* per_node(self, int times=1) except NULL:
        return <int*> self.arena.take(times * (self.forest.largest + 1) * sizeof(int))

    cdef int* per_species_node(self) except NULL:
        return <int*> self.arena.take(self.species.size * sizeof(int))

    cdef void load(self, Py_ssize_t index) noexcept:
        cdef int node, child, top
        self.tree = self.forest.tree(index)
        find_clade_ends(&self.tree, self.end)
        for node in range(self.tree.size - 1, -1, -1):
            if self.tree.taxon[node] >= 0:
                self.ancestor[node], self.tips[node] = self.leaf_of_taxon[self.tree.taxon[node]], 1
                continue
            child, top, self.tips[node] = node + 1, self.ancestor[node + 1], 0
            while child < self.end[node]:
                while not top <= self.ancestor[child] < self.species_end[top]:
                    top = self.species.parent[top]
                self.tips[node] += self.tips[child]
                child = self.end[child]
            self.ancestor[node] = top


cdef class Rooter(Reconciler):
    """A root costs the fewest extra lineages exactly when it breaks no clade that lies in one half.

    The sides of a polytomy that lie in one half count as such a clade.
    """

    cdef int* half_of      # per species node
    cdef int* tally        # per species node; all zero between uses
    cdef int* below        # per node, the half of its clade
    cdef int* above        # and of all other tips
    cdef int* in_first     # per node, its tips in the first half
    cdef int* breaks       # per node, whether a root on the edge above it breaks a clade
    cdef int second_child  # of a two-way root, whose two edges are one; else 0

    def __cinit__(self):
        self.half_of, self.tally = self.per_species_node(), self.per_species_node()
        self.below, self.above = self.per_node(), self.per_node()
        self.in_first, self.breaks = self.per_node(), self.per_node()

    def best_roots(self):
        """The last two arguments of `tree_edits.reroot`."""
        cdef int[::1] below = np.zeros(self.forest.count, dtype=np.int32)
        cdef unsigned char[::1] at_node = np.zeros(self.forest.count, dtype=np.uint8)
        cdef Py_ssize_t index
        cdef int node
        for index in range(self.forest.count):
            self.load(index)
            if self.tree.size == 1:
                continue
            self.second_child = self.end[1] if self.end[self.end[1]] == self.tree.size else 0
            if self.species.taxon[self.ancestor[0]] >= 0:
                below[index] = not self.second_child  # one species: any edge will do
                continue
            self.find_halves()
            self.find_breaks()
            node = self.best_edge()
            at_node[index] = not node
            if not node:
                below[index] = self.centre()
            elif node > 1 or not self.second_child:
                below[index] = node
        return np.asarray(below), np.asarray(at_node).view(bool)

    cdef void find_halves(self) noexcept:
        cdef int top = self.ancestor[0]
        cdef int node, parent, before = EMPTY, first = self.species.size
        cdef int* after = self.breaks  # the half of the tips from each node on
        for node in range(top + 1, self.species_end[top]):
            parent = self.species.parent[node]
            self.half_of[node] = node if parent == top else self.half_of[parent]
        after[self.tree.size] = EMPTY
        for node in range(self.tree.size - 1, -1, -1):
            self.below[node] = self.half_of[self.ancestor[node]]
            if self.ancestor[node] == top:
                self.below[node] = MIXED
            after[node] = after[node + 1]
            if self.tree.taxon[node] >= 0:
                after[node] = merged(after[node], self.below[node])
                first = min(first, self.below[node])
        for node in range(self.tree.size):
            self.above[node] = merged(before, after[self.end[node]])
            self.in_first[node] = self.tree.taxon[node] >= 0 and self.below[node] == first
            if self.tree.taxon[node] >= 0:
                before = merged(before, self.below[node])
        for node in range(self.tree.size - 1, 0, -1):
            self.in_first[self.tree.parent[node]] += self.in_first[node]

    cdef void find_breaks(self) noexcept:
        """Marks the edges that share a node with another edge that leads to the same half."""
        cdef int node, child
        memset(self.breaks, 0, self.tree.size * sizeof(int))
        for node in range(self.tree.size):
            self.count_sides(node, 1)
            if self.above[node] >= 0 and self.tally[self.above[node]] > 1:
                self.breaks[1 if node == self.second_child else node] = True
            child = node + 1
            while child < self.end[node]:
                self.breaks[child] |= self.below[child] >= 0 and self.tally[self.below[child]] > 1
                child = self.end[child]
            self.count_sides(node, -1)

    cdef void count_sides(self, int node, int step) noexcept:
        cdef int child = node + 1
        if self.above[node] >= 0:
            self.tally[self.above[node]] += step
        while child < self.end[node]:
            if self.below[child] >= 0:
                self.tally[self.below[child]] += step
            child = self.end[child]

    cdef int best_edge(self) noexcept:
        """Of the cheapest edges, the one that puts the fewest tips on the wrong side; 0 if none."""
        cdef int total = self.tips[0]
        cdef int node, wrong, best = 0, fewest = total
        for node in range(1, self.tree.size):
            wrong = self.tips[node] + self.in_first[0] - 2 * self.in_first[node]
            wrong = min(wrong, total - wrong)
            if wrong < fewest and not self.breaks[node] and node != self.second_child:
                best, fewest = node, wrong
        return best

    cdef int centre(self) noexcept:
        """Where no edge will do, the polytomy that all the unbroken clades hang from."""
        cdef int node
        for node in range(self.tree.size - 1, 0, -1):
            if self.below[node] == MIXED:
                return node
        return 0


cdef class Refiner(Reconciler):
    # Per species node: the tips of the gene tree in it, and of one polytomy the children in it,
    # their tips, and the new node that they hang from.
    cdef int* all_tips
    cdef int* children_inside
    cdef int* tips_inside
    cdef int* holder

    # The refined tree, with parents before children.
    cdef int size
    cdef int* parent
    cdef int* original  # -1 for a new node
    cdef int* place     # in preorder
    cdef int* filled

    def __cinit__(self):
        self.all_tips, self.holder = self.per_species_node(), self.per_species_node()
        self.children_inside, self.tips_inside = self.per_species_node(), self.per_species_node()
        self.parent, self.original = self.per_node(2), self.per_node(2)
        self.place, self.filled = self.per_node(2), self.per_node(2)

    def refine(self):
        """The arrays of the refined trees."""
        cdef ForestBuilder builder = ForestBuilder()
        cdef Py_ssize_t index
        cdef int node
        for index in range(self.forest.count):
            self.load(index)
            memset(self.all_tips, 0, self.species.size * sizeof(int))
            for node in range(self.tree.size):
                self.all_tips[self.ancestor[node]] += self.tree.taxon[node] >= 0
            self.add_upwards(self.all_tips, 0)
            self.size, node = 0, 0
            self.add_node(-1, 0)
            while node < self.size:
                if self.original[node] >= 0:
                    self.add_children(node)
                node += 1
            self.draft(builder)
            builder.keep_draft()
        return builder.finish()

    cdef void add_upwards(self, int* counts, int top) noexcept:
        cdef int node
        for node in range(self.species_end[top] - 1, top, -1):
            counts[self.species.parent[node]] += counts[node]

    cdef int add_node(self, int parent, int original) noexcept:
        self.parent[self.size], self.original[self.size] = parent, original
        self.size += 1
        return self.size - 1

    cdef void add_children(self, int node) noexcept:
        cdef int gene = self.original[node]
        cdef int child = gene + 1
        cdef bint polytomy = child < self.end[gene] and self.end[self.end[child]] < self.end[gene]
        if polytomy:
            self.add_groups(node)
        while child < self.end[gene]:
            self.add_node(self.holder[self.ancestor[child]] if polytomy else node, child)
            child = self.end[child]

    cdef void add_groups(self, int node) noexcept:
        """A node for each species, and each whole cluster, that holds several of the children."""
        cdef int gene = self.original[node]
        cdef int top = self.ancestor[gene]
        cdef int cluster, child = gene + 1
        for cluster in range(top, self.species_end[top]):
            self.children_inside[cluster] = self.tips_inside[cluster] = 0
        while child < self.end[gene]:
            self.children_inside[self.ancestor[child]] += 1
            self.tips_inside[self.ancestor[child]] += self.tips[child]
            child = self.end[child]
        self.add_upwards(self.children_inside, top)
        self.add_upwards(self.tips_inside, top)
        self.holder[top] = node
        for cluster in range(top + 1, self.species_end[top]):
            self.holder[cluster] = self.holder[self.species.parent[cluster]]
            if self.children_inside[cluster] > 1 and self.is_group(cluster):
                self.holder[cluster] = self.add_node(self.holder[cluster], -1)

    cdef bint is_group(self, int cluster) noexcept:
        """Of nested clusters with the same tips, only the outermost is one."""
        if self.tips_inside[cluster] < self.all_tips[cluster]:
            return self.species.taxon[cluster] >= 0
        return self.all_tips[cluster] < self.all_tips[self.species.parent[cluster]]

    cdef int draft(self, ForestBuilder builder) except -1:
        cdef Tree* draft = &builder.draft
        cdef int node, at, gene
        builder.start_draft(self.size)
        for node in range(self.size):
            self.filled[node] = 1
        for node in range(self.size - 1, 0, -1):
            self.filled[self.parent[node]] += self.filled[node]
        for node in range(self.size):
            # `filled` turns from the size of the clade into its next free place.
            at = self.place[node] = self.filled[self.parent[node]] if node else 0
            if node:
                self.filled[self.parent[node]] += self.filled[node]
            self.filled[node] = at + 1
            gene = self.original[node]
            draft.parent[at] = self.place[self.parent[node]] if node else -1
            draft.taxon[at] = self.tree.taxon[gene] if gene >= 0 else -1
            draft.length[at] = self.tree.length[gene] if gene >= 0 and self.tree.length else NAN
            draft.support[at] = self.tree.support[gene] if gene >= 0 and self.tree.support else NAN
        return 0
