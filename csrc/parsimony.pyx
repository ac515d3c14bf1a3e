"""Extra lineages of gene trees on a network (Yu, Barnett and Nakhleh 2013)."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from phylonet_py._core.arena cimport Arena
from phylonet_py._core.control cimport Control
from phylonet_py._core.criterion cimport Criterion, Effort
from phylonet_py._core.forest cimport Forest, Tree
from phylonet_py._core.net cimport Binary, Net
from phylonet_py._core.routing cimport STEP, Router, Span

import numpy as np


cdef struct Sample:
    # The gene trees that hold one set of species. Each range starts where the last sample's ends.
    int species_end
    int clade_end


cdef struct Clade:
    int children_end
    double weight  # of the gene trees that are this clade


cdef class Clades:
    """The distinct clades of the gene trees, with species for tips, children first.

    Within a sample, number i is species i, and the sample's clades follow the last species.
    """

    cdef Arena arena
    cdef readonly int species_count
    cdef int sample_count
    cdef Sample* samples
    cdef int* species
    cdef Clade* clades
    cdef int* children
    cdef Sample end  # of what is stored so far
    cdef int children_end
    cdef tuple source

    def __cinit__(self, trees, const int[::1] species_of_taxon not None, int species_count):
        cdef Forest forest = Forest(trees)
        cdef const double[::1] weights = trees.weights
        cdef Py_ssize_t index
        cdef Tree tree
        cdef dict by_sample = {}
        if species_of_taxon.shape[0] != forest.taxon_count or weights.shape[0] != forest.count:
            raise ValueError("One species for each taxon and one weight for each tree are needed.")
        self.arena = Arena()
        self.species_count = species_count
        self.source = (trees, np.asarray(species_of_taxon), species_count)
        for index in range(forest.count):
            tree = forest.tree(index)
            if weights[index]:
                by_sample.setdefault(species_in(&tree, species_of_taxon), []).append(index)
        self.samples = <Sample*> self.arena.take(len(by_sample) * sizeof(Sample))
        for sample, members in by_sample.items():
            self.add_species(sample)
            numbers = {}
            for index in members:
                tree = forest.tree(index)
                self.add_tree(&tree, weights[index], species_of_taxon, numbers)
            self.samples[self.sample_count] = self.end
            self.sample_count += 1

    def __reduce__(self):
        return Clades, self.source

    cdef int add_species(self, frozenset sample) except -1:
        self.arena.reserve(&self.species, (self.end.species_end + len(sample)) * sizeof(int))
        for species in sample:
            if not 0 <= species < self.species_count:
                raise ValueError("No such species.")
            self.species[self.end.species_end] = species
            self.end.species_end += 1
        return 0

    cdef int add_tree(
        self, const Tree* tree, double weight, const int[::1] species_of_taxon, dict numbers
    ) except -1:
        """`numbers` holds the sample's clades so far, by their children."""
        cdef list below = [[] if tree.taxon[node] < 0 else None for node in range(tree.size)]
        cdef int number = 0
        for node in range(tree.size - 1, -1, -1):
            if tree.taxon[node] >= 0:
                number = species_of_taxon[tree.taxon[node]]
            else:
                number = self.number_of(below[node], numbers)
            # Alleles of one species that hang from one node merge before they leave the species.
            if node and (number >= self.species_count or number not in below[tree.parent[node]]):
                below[tree.parent[node]].append(number)
        if number >= self.species_count:
            number += self.end.clade_end - len(numbers) - self.species_count
            self.clades[number].weight += weight
        return 0

    cdef int number_of(self, list children, dict numbers) except -1:
        if len(children) == 1:
            return children[0]
        children.sort()
        cdef tuple key = tuple(children)
        if key not in numbers:
            numbers[key] = self.species_count + len(numbers)
            self.arena.reserve(&self.children, (self.children_end + len(key)) * sizeof(int))
            self.arena.reserve(&self.clades, (self.end.clade_end + 1) * sizeof(Clade))
            for child in key:
                self.children[self.children_end] = child
                self.children_end += 1
            self.clades[self.end.clade_end] = Clade(self.children_end, 0)
            self.end.clade_end += 1
        return numbers[key]


cdef frozenset species_in(const Tree* tree, const int[::1] species_of_taxon):
    return frozenset(
        [species_of_taxon[tree.taxon[node]] for node in range(tree.size) if tree.taxon[node] >= 0]
    )


cdef struct Total:
    double extra_lineages
    double counted  # lineages on the edge whose toll asks for it


cdef class Parsimony(Criterion):
    cdef Arena arena
    cdef Clades data
    cdef Router router
    cdef Span* spans  # the routes of each species, and of each clade of one sample

    def __cinit__(self, Clades data not None, Control control not None):
        cdef int species
        self.arena, self.router = Arena(), Router(control)
        self.data, self.control, self.species_count = data, control, data.species_count
        self.spans = <Span*> self.arena.take(
            (data.species_count + data.end.clade_end) * sizeof(Span)
        )
        for species in range(data.species_count):
            self.spans[species] = Span(species, 1)

    def twin(self):
        return Parsimony(self.data, self.control)

    def count(self, Binary network not None, free_edges, int counted_edge=-1):
        """The extra lineages, and the fewest lineages that a best routing has on `counted_edge`.

        Edges are places in `network.network.edges`; `free_edges` cost nothing.
        """
        cdef Arena arena = Arena()
        cdef int64_t* tolls = <int64_t*> arena.take(2 * network.net.size * sizeof(int64_t))
        cdef Total total
        cdef int edge
        if network.net.leaves < self.species_count:
            raise ValueError("The network lacks some species.")
        for edge in range(network.edge_count):
            tolls[network.edge_of[edge]] = STEP * (edge not in free_edges) + (edge == counted_edge)
        with nogil:
            self.add_up(&network.net, tolls, INFINITY, &total)
        return total.extra_lineages, total.counted

    cdef int fit(self, Net* net, const Effort* effort) except -1 nogil:
        cdef Total total
        self.control.check()
        cdef int stopped = self.add_up(net, NULL, -effort.rival, &total)
        net.score = -total.extra_lineages
        return stopped

    cdef int add_up(
        self, const Net* net, const int64_t* tolls, double most, Total* total
    ) except -1 nogil:
        """Returns 1 if it stopped because the extra lineages passed `most`."""
        cdef Sample start = Sample(0, 0)
        cdef Sample end
        cdef Clade* clade
        cdef Span* span
        cdef int64_t toll
        cdef int sample, index, child = 0
        total[0] = Total(0, 0)
        self.router.load(net, tolls)
        for sample in range(self.data.sample_count):
            end = self.data.samples[sample]
            self.router.begin_sample(
                self.data.species + start.species_end, end.species_end - start.species_end
            )
            for index in range(start.clade_end, end.clade_end):
                if total.extra_lineages > most:
                    return 1
                clade = &self.data.clades[index]
                span = &self.spans[self.species_count + index - start.clade_end]
                self.router.join(
                    self.spans, self.data.children + child, clade.children_end - child, span
                )
                child = clade.children_end
                if clade.weight:
                    toll = self.router.least_toll(span[0])
                    total.extra_lineages += clade.weight * (toll // STEP)
                    total.counted += clade.weight * (toll % STEP)
            start = end
        return 0
