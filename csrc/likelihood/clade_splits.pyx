"""Gene trees as shared clades, so that what they have in common is computed once."""

from phylonet_py._core.trees.forest cimport Forest, Tree

from collections import Counter
from math import prod

import numpy as np

from phylonet_py.errors import LimitError
from phylonet_py.limits import MAX_LIKELIHOOD_POLYTOMY, MAX_LIKELIHOOD_TIPS, require_memory

cdef enum:
    CERTAIN = -1


cdef class CladeTable:
    cdef dict number  # children, or the splits of an unrooted tree, to the clade
    cdef list tips
    cdef list species
    cdef list splits
    cdef Py_ssize_t split_count

    def __cinit__(self, int species_count):
        cdef int index
        self.number = {}
        self.tips = [1] * species_count
        self.species = [(<uint64_t> 1) << (index % 64) for index in range(species_count)]
        self.splits = [()] * species_count

    cdef int joined(self, list children) except -1:
        if len(children) == 1:
            return children[0]
        key = tuple(sorted(children))
        if key not in self.number:
            self.add(key, self.bipartitions(key, 1))
        return self.number[key]

    cdef list bipartitions(self, tuple members, int smallest):
        cdef int mask, place, size = len(members)
        # The cost goes with the distinct subsets, so one branch more fits if some are alike.
        subsets = prod([count + 1 for count in Counter(members).values()]) if size > 2 else 0
        if size > MAX_LIKELIHOOD_POLYTOMY + 1 or subsets > 2 ** MAX_LIKELIHOOD_POLYTOMY:
            raise LimitError(
                f"a polytomy of {size} branches, and the full likelihood takes at most "
                f"{MAX_LIKELIHOOD_POLYTOMY}"
            )
        found = []
        for mask in range(1, 1 << (size - 1)):
            left = [members[place] for place in range(size) if mask >> place & 1]
            right = [members[place] for place in range(size) if not mask >> place & 1]
            if len(left) >= smallest and len(right) >= smallest:
                found.append((self.joined(left), self.joined(right)))
        return found

    cdef int add(self, tuple key, list splits) except -1:
        left, right = splits[0]
        self.number[key] = len(self.tips)
        self.tips.append(self.tips[left] + self.tips[right])
        self.species.append(self.species[left] | self.species[right])
        self.splits.append(splits)
        if self.split_count >> 20 != (self.split_count + len(splits)) >> 20:
            require_memory(100 * self.split_count, "Listing the resolutions of the gene trees")
        self.split_count += len(splits)
        return 0

    cdef int clade_of(self, const Tree* tree, const int[::1] species_of, bint unrooted) except -2:
        cdef int node, tips = 0
        children = [[] for _ in range(tree.size)]
        down = [0] * tree.size
        for node in range(tree.size):
            tips += tree.taxon[node] >= 0
        if tips < 3 + unrooted or tree.size == tips + 1:
            return CERTAIN
        if tips > MAX_LIKELIHOOD_TIPS:
            raise LimitError(
                f"{tips} tips, and the full likelihood takes at most {MAX_LIKELIHOOD_TIPS}"
            )
        for node in range(tree.size - 1, -1 + unrooted, -1):
            if tree.taxon[node] >= 0:
                down[node] = species_of[tree.taxon[node]]
            else:
                down[node] = self.joined(children[node])
            if node:
                children[tree.parent[node]].append(down[node])
        return self.all_rootings(tree, children, down) if unrooted else down[0]

    cdef int all_rootings(self, const Tree* tree, list neighbours, list down) except -1:
        """`neighbours` starts with each node's children, and gains what lies above the node."""
        cdef int node
        cdef bint two_way_root = len(neighbours[0]) == 2
        splits = [] if two_way_root else self.bipartitions(tuple(neighbours[0]), 2)
        for node in range(1, tree.size):
            others = list(neighbours[tree.parent[node]])
            others.remove(down[node])
            above = self.joined(others)
            # The two edges at a two-way root are one edge.
            if not (two_way_root and node == 1):
                splits.append((down[node], above))
            if neighbours[node]:
                neighbours[node].append(above)
                splits += self.bipartitions(tuple(neighbours[node]), 2)
        key = tuple(sorted([tuple(sorted(split)) for split in splits]))
        if key not in self.number:
            self.add(key, splits)
        return self.number[key]


cdef class CladeSplits:
    def __cinit__(self, trees, const int[::1] species_of_taxon not None, int species_count):
        cdef Forest forest = Forest(trees)
        cdef CladeTable table = CladeTable(species_count)
        cdef Tree tree
        cdef Py_ssize_t index
        if species_of_taxon.shape[0] != forest.taxon_count:
            raise ValueError("One species for each taxon is needed.")
        sampled = np.asarray(species_of_taxon)[trees.summary.occurs]
        if not np.all((sampled >= 0) & (sampled < species_count)):
            raise ValueError("A tip has no species.")
        grouped = trees.locus is not None
        locus, weights = trees.locus_shares() if grouped else (None, trees.weights)
        loci = {}
        for index, (weight, unrooted) in enumerate(zip(weights.tolist(), trees.unrooted.tolist())):
            if weight > 0 and index < forest.count:
                tree = forest.tree(index)
                try:
                    clade = table.clade_of(&tree, species_of_taxon, unrooted)
                except LimitError as error:
                    raise LimitError(f"Gene {trees.describe(index)} has {error}.") from None
                loci.setdefault(locus[index] if grouped else clade, Counter())[clade] += weight

        self.species_count = species_count
        self.most_tips = max(table.tips, default=1)
        self.tips = np.array(table.tips, dtype=np.int32)
        self.species = np.array(table.species, dtype=np.uint64)
        self.first_split = offsets(table.splits)
        splits = [split for group in table.splits for split in group]
        self.splits = np.array(splits, dtype=np.int32).reshape(-1, 2)
        groups = list(loci.values())
        self.locus_weight = np.array([1.0 if grouped else group.total() for group in groups])
        self.first_candidate = offsets(groups)
        self.candidate = np.array([clade for group in groups for clade in group], dtype=np.int32)
        self.share = np.array(
            [weight if grouped else 1.0 for group in groups for weight in group.values()]
        )


cdef object offsets(list groups):
    return np.cumsum([0, *map(len, groups)], dtype=np.int32)
