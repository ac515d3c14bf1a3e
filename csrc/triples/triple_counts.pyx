"""The rooted triples of gene trees, from the number of alleles of each species in each clade.

A pair of tips that first meet at a node forms a resolved triple with every tip outside that
node, and a third of one with every tip under another of its children. Two children of one node
are called a split.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.support.dispatch cimport vectorised
from phylonet_py._core.trees.forest cimport Forest, Tree
from phylonet_py._core.support.rng cimport mix

import numpy as np

cdef enum:
    WORK_BETWEEN_POLLS = 1 << 26


cdef enum Mode:
    COUNT     # add to the table
    COUNT_SPLITS
    READ      # the table holds log probabilities, and `product` gathers the score
    IDENTIFY


cdef union Record:
    double score
    uint64_t identity


cdef struct Clade:
    uint64_t content  # a sum over the tips, of a random word for each species
    double* alleles  # per species
    int* present     # the species with an allele here
    int present_count
    int first_child
    int next_sibling


@cython.final
cdef class TripleWalk:
    """One thread's pass over the trees. With `normalize`, a species' alleles share weight 1."""

    cdef Arena arena
    cdef Control control
    cdef Forest forest
    cdef const int[::1] species_of_taxon
    cdef int species
    cdef bint normalize
    cdef Clade* clades
    cdef double* share    # per species, the weight of one allele
    cdef double* third    # per species, its weight as the third tip of the pairs at hand
    cdef double* product
    cdef int* first_tip   # per species, its first tip among the children at hand
    cdef double* table
    cdef Mode mode
    cdef const double[::1] split_weights
    cdef Record* records
    cdef Py_ssize_t record_count
    cdef int low   # the rows to visit are those whose later species is from `low` to `high` - 1
    cdef int high
    cdef Py_ssize_t work

    def __cinit__(
        self,
        Forest forest not None,
        const int[::1] species_of_taxon not None,
        int species,
        bint normalize,
        Control control not None,
    ):
        self.arena = Arena()
        self.control = control
        self.forest = forest
        self.species_of_taxon = species_of_taxon
        self.species = species
        self.normalize = normalize
        if species < 0 or species_of_taxon.shape[0] != self.forest.taxon_count:
            raise ValueError("One species for each taxon is needed.")
        cdef size_t nodes = self.forest.largest
        cdef double* alleles = <double*> self.arena.take((nodes + 3) * species * sizeof(double))
        cdef int* present = <int*> self.arena.take((nodes + 1) * species * sizeof(int))
        cdef size_t node
        self.clades = <Clade*> self.arena.take(nodes * sizeof(Clade))
        for node in range(nodes):
            self.clades[node].alleles = alleles + node * species
            self.clades[node].present = present + node * species
        self.share = alleles + nodes * species
        self.third = self.share + species
        self.product = self.third + species
        self.first_tip = present + nodes * species

    def add_counts(
        self, double[:, ::1] table not None, const double[::1] weights not None, int part, int parts
    ):
        """Adds the weighted counts to one share of the rows. Each row sums in the same order."""
        cdef Py_ssize_t index
        if weights.shape[0] != self.forest.count or not 0 <= part < parts:
            raise ValueError("One weight for each tree is needed.")
        if not self.use(table, COUNT, part, parts):
            return
        with nogil:
            for index in range(self.forest.count):
                if weights[index] > 0:
                    self.walk(index, weights[index])
            self.clear_repeats()

    def add_split_counts(self, double[:, ::1] table not None, const double[::1] weights not None):
        """As `add_counts`, with a weight for each split of each tree."""
        cdef Py_ssize_t index
        if not self.use(table, COUNT_SPLITS, 0, 1):
            return
        self.split_weights = weights
        self.record_count = 0
        with nogil:
            for index in range(self.forest.count):
                self.walk(index, 1.0)
            self.clear_repeats()

    cdef void clear_repeats(self) noexcept nogil:
        """The loops over the third species do not stop to skip the pair's own."""
        cdef Py_ssize_t a, b, row
        for a in range(self.low, self.high):
            for b in range(a):
                row = pair_row(a, b) * self.species
                self.table[row + a] = self.table[row + b] = 0

    def score_splits(self, const double[:, ::1] logs not None):
        """For each split of each tree, its sum of count times log probability."""
        self.use(logs, READ, 0, 1)
        return self.record_splits()[0].view(np.float64)

    def identify_splits(self):
        """A number for each split, equal where the triples are; and where each tree's begin."""
        self.mode = IDENTIFY
        return self.record_splits()

    cdef tuple record_splits(self):
        cdef long long[::1] starts = np.zeros(self.forest.count + 1, dtype=np.int64)
        cdef Py_ssize_t index
        self.record_count = 0
        with nogil:
            for index in range(self.forest.count if self.species >= 3 else 0):
                self.walk(index, 1.0)
                starts[index + 1] = self.record_count
        recorded = (<char*> self.records)[:self.record_count * 8] if self.record_count else b""
        return np.frombuffer(recorded, dtype=np.uint64), starts.base

    cdef int visit(
        self, const Clade* node, const Clade* left, const Clade* right, double weight
    ) except -1 nogil:
        cdef Record record
        cdef int species
        self.work += self.species * (1 + left.present_count * right.present_count)
        if self.work > WORK_BETWEEN_POLLS:
            self.work = 0
            self.control.poll()
        if self.mode == COUNT:
            return visit_pairs(self, node, left, right, weight)
        if self.mode == COUNT_SPLITS:
            self.record_count += 1
            if self.record_count <= self.split_weights.shape[0]:
                weight = self.split_weights[self.record_count - 1]
                return visit_pairs(self, node, left, right, weight) if weight > 0 else 0
            return 0
        if self.mode == READ:
            visit_pairs(self, node, left, right, weight)
            record.score = 0
            for species in range(self.species):
                record.score += self.product[species]
                self.product[species] = 0
        else:
            record.identity = mix(node.content + mix(self.clades[0].content + 1))
            record.identity = mix(record.identity + mix(left.content) + mix(right.content))
        self.arena.reserve(&self.records, (self.record_count + 1) * sizeof(Record))
        self.records[self.record_count] = record
        self.record_count += 1
        return 0

    cdef bint use(self, const double[:, ::1] table, Mode mode, int part, int parts) except -1:
        if table.shape[0] != pair_row(self.species, 0) or table.shape[1] != self.species:
            raise ValueError("The table has the wrong shape.")
        if self.species < 3:
            return False
        self.table = <double*> &table[0, 0]
        self.mode = mode
        self.low = <int> (self.species * sqrt(<double> part / parts))
        self.high = <int> (self.species * sqrt((part + 1.0) / parts))
        return True

    cdef int walk(self, Py_ssize_t index, double weight) except -1 nogil:
        cdef Tree tree = self.forest.tree(index)
        cdef Clade* clades = self.clades
        cdef int node, first, second, species
        self.gather_clades(&tree)
        for species in range(self.species):
            self.share[species] = 1.0
            if self.normalize and self.clades[0].alleles[species]:
                self.share[species] /= self.clades[0].alleles[species]
        for node in range(tree.size):
            first = self.clades[node].first_child
            while first >= 0:
                second = self.clades[first].next_sibling
                while second >= 0:
                    self.visit(&clades[node], &clades[first], &clades[second], weight)
                    second = self.clades[second].next_sibling
                first = self.clades[first].next_sibling
        return 0

    cdef int gather_clades(self, const Tree* tree) except -1 nogil:
        cdef Clade* clade
        cdef int node, species
        memset(self.clades[0].alleles, 0, <size_t> tree.size * self.species * sizeof(double))
        for node in range(tree.size):
            self.clades[node].present_count = self.clades[node].content = 0
            self.clades[node].first_child = -1
        for node in range(tree.size - 1, -1, -1):
            clade = &self.clades[node]
            if tree.taxon[node] >= 0:
                species = self.species_of_taxon[tree.taxon[node]]
                if 0 <= species < self.species:
                    clade.alleles[species] = 1
                    clade.present[0] = species
                    clade.present_count = 1
                    clade.content = mix(species + 1)
            else:
                self.gather_children(clade)
            if node:
                clade.next_sibling = self.clades[tree.parent[node]].first_child
                self.clades[tree.parent[node]].first_child = node
        return 0

    cdef void gather_children(self, Clade* clade) noexcept nogil:
        """Sums the children. Those of one species become one, which keeps a polytomy linear."""
        cdef int* link = &clade.first_child
        cdef Clade* child
        cdef int place, species = 0
        while link[0] >= 0:
            child = &self.clades[link[0]]
            clade.content += child.content
            for place in range(child.present_count):
                species = child.present[place]
                if not clade.alleles[species]:
                    clade.present[clade.present_count] = species
                    clade.present_count += 1
                    self.first_tip[species] = -1
                clade.alleles[species] += child.alleles[species]
            if child.present_count == 1 and self.first_tip[species] >= 0:
                self.clades[self.first_tip[species]].alleles[species] += child.alleles[species]
                self.clades[self.first_tip[species]].content += child.content
                link[0] = child.next_sibling
                continue
            if child.present_count == 1:
                self.first_tip[species] = link[0]
            link = &child.next_sibling


cdef vectorised visit_pairs(
    TripleWalk walk, const Clade* node, const Clade* left, const Clade* right, double weight
) noexcept nogil:
    cdef Py_ssize_t species = walk.species
    cdef const double* everywhere = walk.clades[0].alleles
    cdef double* third = walk.third
    cdef double* product = walk.product
    cdef double* row
    cdef double beside, pairs
    cdef Py_ssize_t i, j, a, b, c
    cdef int useful = 0
    for c in range(species):
        beside = node.alleles[c] - left.alleles[c] - right.alleles[c]
        third[c] = (everywhere[c] - node.alleles[c] + beside * (1.0 / 3)) * walk.share[c]
        useful |= third[c] > 0
    for i in range(left.present_count if useful else 0):
        a = left.present[i]
        for j in range(right.present_count):
            b = right.present[j]
            if a == b or not walk.low <= max(a, b) < walk.high:
                continue
            pairs = weight * left.alleles[a] * walk.share[a] * right.alleles[b] * walk.share[b]
            row = walk.table + pair_row(a, b) * species
            if walk.mode == READ:
                for c in range(species):
                    product[c] += pairs * third[c] * row[c]
            else:
                for c in range(species):
                    row[c] += pairs * third[c]
    return 0
