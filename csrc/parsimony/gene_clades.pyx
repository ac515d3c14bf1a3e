"""Gene trees with every repeated clade stored once."""

from phylonet_py._core.trees.forest cimport Forest

from itertools import chain

import numpy as np


cdef class GeneClades:
    def __cinit__(
        self, trees, const int[::1] species_of_taxon not None, int species_count, bint pooled=False
    ):
        """If `pooled`, all trees are one sample, whatever species they hold."""
        cdef Forest forest = Forest(trees)
        cdef const double[::1] weights = trees.weights
        cdef Py_ssize_t index
        cdef Tree tree
        cdef dict by_sample = {}
        if species_of_taxon.shape[0] != forest.taxon_count or weights.shape[0] != forest.count:
            raise ValueError("One species for each taxon and one weight for each tree are needed.")
        self.arena = Arena()
        self.species_count = species_count
        self.source = (trees, np.asarray(species_of_taxon), species_count, pooled)
        for index in range(forest.count):
            tree = forest.tree(index)
            if weights[index]:
                by_sample.setdefault(species_in(&tree, species_of_taxon), []).append(index)
        if pooled:
            by_sample = {frozenset().union(*by_sample): list(chain(*by_sample.values()))}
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
        return GeneClades, self.source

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
            if node:
                below[tree.parent[node]].append(number)
        if number >= self.species_count:
            number += self.end.clade_end - len(numbers) - self.species_count
            self.clades[number].weight += weight
        return 0

    cdef int number_of(self, list children, dict numbers) except -1:
        # Alleles of one species that hang from one node merge before they leave the species.
        cdef set species = {child for child in children if child < self.species_count}
        children = [*species, *[child for child in children if child >= self.species_count]]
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
            self.clades[self.end.clade_end] = Clade(self.children_end - len(key), len(key), 0)
            self.end.clade_end += 1
        return numbers[key]


cdef frozenset species_in(const Tree* tree, const int[::1] species_of_taxon):
    return frozenset(
        [species_of_taxon[tree.taxon[node]] for node in range(tree.size) if tree.taxon[node] >= 0]
    )
