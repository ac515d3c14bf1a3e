"""The rooted triples of gene trees, from the number of alleles of each species in each clade.

A pair of tips that first meet at a node forms a resolved triple with every tip outside that
node, and a third of one with every tip under another of its children.
"""

cimport cython
from libc.string cimport memset

from phylonet_py._core.arena cimport Arena
from phylonet_py._core.control cimport Control
from phylonet_py._core.dispatch cimport vectorised
from phylonet_py._core.forest cimport Forest, Tree

cdef enum:
    WORK_BETWEEN_POLLS = 1 << 26


cdef struct Clade:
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
    cdef bint reading     # the table holds log probabilities, and `product` gathers the score
    cdef int part
    cdef int parts
    cdef Py_ssize_t work

    def __cinit__(
        self,
        trees,
        const int[::1] species_of_taxon not None,
        int species,
        bint normalize,
        Control control not None,
    ):
        self.arena = Arena()
        self.control = control
        self.forest = Forest(trees)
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
        cdef Py_ssize_t index, a, b
        if weights.shape[0] != self.forest.count or not 0 <= part < parts:
            raise ValueError("One weight for each tree is needed.")
        if not self.use(table, False, part, parts):
            return
        with nogil:
            for index in range(self.forest.count):
                if weights[index] > 0:
                    self.walk(index, weights[index])
            for a in range(self.species):
                for b in range(a if a % parts == part else 0):
                    table[pair_row(a, b), a] = table[pair_row(a, b), b] = 0

    def score_trees(self, const double[:, ::1] logs not None, double[::1] scores not None):
        """Sets each tree's sum of count times log probability."""
        cdef Py_ssize_t index, column
        if scores.shape[0] != self.forest.count:
            raise ValueError("One score for each tree is needed.")
        scores[:] = 0
        if not self.use(logs, True, 0, 1):
            return
        with nogil:
            for index in range(self.forest.count):
                memset(self.product, 0, self.species * sizeof(double))
                self.walk(index, 1.0)
                for column in range(self.species):
                    scores[index] += self.product[column]

    cdef bint use(self, const double[:, ::1] table, bint reading, int part, int parts) except -1:
        if table.shape[0] != pair_row(self.species, 0) or table.shape[1] != self.species:
            raise ValueError("The table has the wrong shape.")
        if self.species < 3:
            return False
        self.table = <double*> &table[0, 0]
        self.reading, self.part, self.parts = reading, part, parts
        return True

    cdef int walk(self, Py_ssize_t index, double weight) except -1 nogil:
        cdef Tree tree = self.forest.tree(index)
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
                    visit_pairs(self, &self.clades[node], &self.clades[first],
                                &self.clades[second], weight)
                    if self.work > WORK_BETWEEN_POLLS:
                        self.work = 0
                        self.control.poll()
                    second = self.clades[second].next_sibling
                first = self.clades[first].next_sibling
        return 0

    cdef int gather_clades(self, const Tree* tree) except -1 nogil:
        cdef Clade* clade
        cdef int node, species
        memset(self.clades[0].alleles, 0, <size_t> tree.size * self.species * sizeof(double))
        for node in range(tree.size):
            self.clades[node].present_count = 0
            self.clades[node].first_child = -1
        for node in range(tree.size - 1, -1, -1):
            clade = &self.clades[node]
            if tree.taxon[node] >= 0:
                species = self.species_of_taxon[tree.taxon[node]]
                if 0 <= species < self.species:
                    clade.alleles[species] = 1
                    clade.present[0] = species
                    clade.present_count = 1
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
            for place in range(child.present_count):
                species = child.present[place]
                if not clade.alleles[species]:
                    clade.present[clade.present_count] = species
                    clade.present_count += 1
                    self.first_tip[species] = -1
                clade.alleles[species] += child.alleles[species]
            if child.present_count == 1 and self.first_tip[species] >= 0:
                self.clades[self.first_tip[species]].alleles[species] += child.alleles[species]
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
    walk.work += species * (1 + left.present_count * right.present_count)
    for i in range(left.present_count if useful else 0):
        a = left.present[i]
        for j in range(right.present_count):
            b = right.present[j]
            if a == b or (walk.parts > 1 and <int> max(a, b) % walk.parts != walk.part):
                continue
            pairs = weight * left.alleles[a] * walk.share[a] * right.alleles[b] * walk.share[b]
            row = walk.table + pair_row(a, b) * species
            if walk.reading:
                for c in range(species):
                    product[c] += pairs * third[c] * row[c]
            else:
                for c in range(species):
                    row[c] += pairs * third[c]
    return 0
