"""The unrooted topologies that gene trees show on subsets of five tips.

A subset names species, and one that it names twice gives two alleles. Where a tree offers a choice
of alleles, a few choices are drawn, in a way that depends only on its unrooted topology. An
unresolved topology counts equally for each of its resolutions.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from phylonet_py._core.subsets.quintets cimport (
    TIPS,
    TOPOLOGIES,
    UNRESOLVED,
    Quintet,
    quintet_of,
    quartet_with,
)
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport bit_count, lowest_bit
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.support.rng cimport below, mix
from phylonet_py._core.trees.forest cimport Forest, Tree
from phylonet_py._core.trees.tip_paths cimport TipPaths, edges_between, meeting_depth

import numpy as np

cdef size_t MOST_REMEMBERED = 64 << 20  # bytes; beyond that, each pass reads the trees anew

# By the five quartets left when each tip is dropped, two bits each: the topologies that fit.
cdef unsigned short[1024] RESOLUTIONS


cdef int quartet_without(Quintet quintet, int dropped) noexcept:
    cdef int first = 2 if dropped in (quintet.cherries[0], quintet.cherries[1]) else 0
    cdef int one = quintet.cherries[first], other = quintet.cherries[first + 1]
    return quartet_with(one - (one > dropped), other - (other > dropped))


cdef void list_resolutions() noexcept:
    cdef int quartets, topology, dropped, quartet
    cdef bint fits
    for quartets in range(1024):
        for topology in range(TOPOLOGIES):
            fits = True
            for dropped in range(TIPS):
                quartet = quartets >> 2 * dropped & 3
                fits &= quartet in (UNRESOLVED, quartet_without(quintet_of(topology), dropped))
            RESOLUTIONS[quartets] |= fits << topology


list_resolutions()


def quartet_table():
    """At [topology, dropped tip, quartet], 1 if dropping that tip leaves that quartet."""
    table = np.zeros((TOPOLOGIES, TIPS, 3))
    for topology in range(TOPOLOGIES):
        for dropped in range(TIPS):
            table[topology, dropped, quartet_without(quintet_of(topology), dropped)] = 1
    return table


cdef inline int quartet_of(int first, int second, int third) noexcept nogil:
    """From the summed depths at which the pairs of each quartet meet. The two least are equal."""
    return 3 - 3 * (first > second) - 2 * (second > third) - (third > first)


cdef inline int resolutions(TipPaths paths, const int* tips) noexcept nogil:
    cdef int a = tips[0], b = tips[1], c = tips[2], d = tips[3], e = tips[4]
    cdef int ab = meeting_depth(paths, a, b), ac = meeting_depth(paths, a, c)
    cdef int ad = meeting_depth(paths, a, d), ae = meeting_depth(paths, a, e)
    cdef int bc = meeting_depth(paths, b, c), bd = meeting_depth(paths, b, d)
    cdef int be = meeting_depth(paths, b, e), cd = meeting_depth(paths, c, d)
    cdef int ce = meeting_depth(paths, c, e), de = meeting_depth(paths, d, e)
    return RESOLUTIONS[
        quartet_of(bc + de, bd + ce, be + cd)
        | quartet_of(ac + de, ad + ce, ae + cd) << 2
        | quartet_of(ab + de, ad + be, ae + bd) << 4
        | quartet_of(ab + ce, ac + be, ae + bc) << 6
        | quartet_of(ab + cd, ac + bd, ad + bc) << 8
    ]


@cython.final
cdef class QuintetWalk:
    """One thread's passes over the trees. Each row of `subsets` is in ascending order."""

    cdef Arena arena
    cdef Control control
    cdef Forest forest
    cdef TipPaths paths
    cdef const int[::1] species_of_taxon
    cdef const int[:, ::1] subsets
    cdef int species
    cdef int draws          # for each subset, in a tree with a choice of alleles
    cdef unsigned short* seen  # per tree, subset and draw: a bit for each topology that fits
    cdef size_t stride         # of the trees in `seen`; 0 if there is room for only one
    cdef int* draws_in         # per tree; 0 until it has been seen
    cdef int* first_allele  # per species and one more: where its tips start in `alleles`
    cdef int* alleles
    cdef uint64_t* position  # per tip, a hash of its distances to the tips of each species
    cdef uint64_t topology   # their sum; 0 if there is no choice of alleles

    def __cinit__(
        self, loci, const int[:, ::1] subsets not None, int draws, Control control not None
    ):
        self.arena = Arena()
        self.control = control
        self.forest = Forest(loci.trees)
        self.paths = TipPaths()
        self.species_of_taxon = loci.species_of_taxon
        self.species = len(loci.species)
        self.subsets = subsets
        self.draws = max(draws, 1)
        sampled = np.append(loci.species_of_taxon[loci.trees.summary.occurs], subsets)
        if subsets.shape[1] != TIPS or not np.all((sampled >= 0) & (sampled < self.species)):
            raise ValueError("Each tip needs a species, and each subset five.")
        cdef size_t row = subsets.shape[0] * self.draws * sizeof(unsigned short)
        cdef bint room = row * self.forest.count <= MOST_REMEMBERED
        self.stride = subsets.shape[0] * self.draws if room else 0
        self.arena.reserve(&self.seen, row * (self.forest.count if room else 1))
        self.draws_in = <int*> self.arena.take(self.forest.count * sizeof(int))
        self.first_allele = <int*> self.arena.take((self.species + 2) * sizeof(int))
        self.alleles = <int*> self.arena.take(self.forest.largest * sizeof(int))
        self.position = <uint64_t*> self.arena.take(self.forest.largest * sizeof(uint64_t))

    def counts(self, const double[::1] weights not None):
        """Per subset and topology, the weight of the trees that show it."""
        cdef double[:, ::1] counts = np.zeros((self.subsets.shape[0] + 1, TOPOLOGIES))
        cdef Py_ssize_t index
        if weights.shape[0] != self.forest.count:
            raise ValueError("One weight for each tree is needed.")
        with nogil:
            for index in range(self.forest.count):
                if weights[index] > 0:
                    self.walk(index, &counts[0, 0], weights[index], NULL)
        return counts.base[:self.subsets.shape[0]]

    def sums(self, const double[:, ::1] values not None):
        """The transpose: per tree, the sum of the values of the topologies that it shows."""
        cdef double[::1] sums = np.zeros(self.forest.count)
        cdef Py_ssize_t index
        if values.shape[0] != self.subsets.shape[0] or values.shape[1] != TOPOLOGIES:
            raise ValueError("One value for each topology of each subset is needed.")
        with nogil:
            for index in range(self.forest.count if values.shape[0] else 0):
                self.walk(index, <double*> &values[0, 0], 1, &sums[index])
        return sums.base

    cdef int walk(
        self, Py_ssize_t index, double* table, double weight, double* total
    ) except -1 nogil:
        """Adds the tree to the table or, if there is a `total`, reads the table into that."""
        cdef unsigned short* seen = self.seen + index * self.stride
        cdef int fitting, draw, draws
        cdef Py_ssize_t subset, cell
        cdef double share, read = 0
        self.control.check()
        if not self.stride or not self.draws_in[index]:
            self.draws_in[index] = self.observe(index, seen)
        draws = self.draws_in[index]
        weight /= draws
        for subset in range(self.subsets.shape[0]):
            for draw in range(draws):
                fitting = seen[subset * draws + draw]
                share = weight / bit_count(fitting) if fitting & (fitting - 1) else weight
                while fitting:
                    cell = subset * TOPOLOGIES + lowest_bit(fitting)
                    fitting &= fitting - 1
                    if total == NULL:
                        table[cell] += share
                    else:
                        read += share * table[cell]
        if total != NULL:
            total[0] = read
        return 0

    cdef int observe(self, Py_ssize_t index, unsigned short* seen) except -1 nogil:
        """Notes the topologies that fit each draw of each subset, and gives the draws."""
        cdef int[TIPS] tips
        cdef Py_ssize_t subset
        self.load(index)
        cdef int draw, draws = self.draws if self.topology else 1
        cdef uint64_t random = self.topology
        for subset in range(self.subsets.shape[0]):
            for draw in range(draws):
                seen[subset * draws + draw] = 0
                if self.choose(&self.subsets[subset, 0], tips, &random):
                    seen[subset * draws + draw] = resolutions(self.paths, tips)
        return draws

    cdef inline bint choose(self, const int* subset, int* tips, uint64_t* random) noexcept nogil:
        """False if the tree lacks an allele. Those chosen move to the front of their species'."""
        cdef int place, start = 0, left, pick
        for place in range(TIPS):
            if place and subset[place] == subset[place - 1]:
                start += 1
            else:
                start = self.first_allele[subset[place]]
            left = self.first_allele[subset[place] + 1] - start
            if left < 1:
                return False
            if left > 1:
                pick = start + below(random, left)
                self.alleles[start], self.alleles[pick] = self.alleles[pick], self.alleles[start]
            tips[place] = self.alleles[start]
        return True

    cdef int load(self, Py_ssize_t index) except -1 nogil:
        cdef Tree tree = self.forest.tree(index)
        cdef int* first = self.first_allele
        cdef int tip, species, at
        cdef bint choice = False
        self.paths.load(&tree)
        memset(first, 0, (self.species + 2) * sizeof(int))
        for tip in range(self.paths.tips):
            species = self.species_of_taxon[self.paths.taxon[tip]]
            choice |= first[species + 2] > 0
            first[species + 2] += 1
        for species in range(self.species):
            first[species + 2] += first[species + 1]
        for tip in range(self.paths.tips):
            species = self.species_of_taxon[self.paths.taxon[tip]]
            self.alleles[first[species + 1]] = tip
            first[species + 1] += 1
        self.topology = 0
        if choice:
            self.locate_tips()
            for species in range(self.species):
                for at in range(first[species] + 1, first[species + 1]):
                    self.insert(first[species], at)
        return 0

    cdef void locate_tips(self) noexcept nogil:
        cdef int tip, other
        cdef uint64_t edges
        memset(self.position, 0, self.paths.tips * sizeof(uint64_t))
        for tip in range(self.paths.tips):
            for other in range(tip):
                edges = <uint64_t> edges_between(self.paths, tip, other) << 32
                self.position[tip] += mix(edges + self.species_of_taxon[self.paths.taxon[other]])
                self.position[other] += mix(edges + self.species_of_taxon[self.paths.taxon[tip]])
        for tip in range(self.paths.tips):
            self.topology += mix(self.position[tip])

    cdef void insert(self, int start, int at) noexcept nogil:
        """One step of sorting a species' alleles by their positions."""
        cdef int tip = self.alleles[at]
        while at > start and self.position[self.alleles[at - 1]] > self.position[tip]:
            self.alleles[at] = self.alleles[at - 1]
            at -= 1
        self.alleles[at] = tip
