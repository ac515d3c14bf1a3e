from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Tree


cdef struct Sample:
    # The gene trees that hold one set of species. Each range starts where the last sample's ends.
    int species_end
    int clade_end


cdef struct Clade:
    int first      # of its children, in `GeneClades.children`
    int count
    double weight  # of the gene trees that are this clade


cdef class GeneClades:
    # The distinct clades of each sample, with species for tips, children first. Among `children`,
    # number i is species i, and the sample's own clades follow the last species.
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

    cdef int add_species(self, frozenset sample) except -1
    cdef int add_tree(
        self, const Tree* tree, double weight, const int[::1] species_of_taxon, dict numbers
    ) except -1
    cdef int number_of(self, list children, dict numbers) except -1
