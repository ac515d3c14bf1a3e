# The distinct clades of all gene trees, in the order in which the allopolyploid count takes them.
#
# Trees come in the order of a hash of their topologies. The first few are then a fair sample of
# them all, and the same one however the file is sorted.

from libc.stdint cimport uint64_t

from phylonet_py._core.parsimony.gene_clades cimport GeneClades
from phylonet_py._core.support.arena cimport Arena


cdef class CladeSchedule:
    cdef Arena arena
    cdef GeneClades data  # one sample, so its numbers of clades hold throughout
    cdef int* order       # places in `data.clades`, children first
    cdef double weight    # of all trees
    cdef int words        # in a set of species
    cdef uint64_t* later  # per entry of `data.children`, the species that may be added after it
