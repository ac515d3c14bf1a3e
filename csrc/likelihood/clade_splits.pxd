from libc.stdint cimport uint64_t


cdef class CladeSplits:
    # The distinct clades of all gene trees, with tips named by species. Clade s, for s below the
    # number of species, is one tip of species s. Immutable once made.
    cdef readonly int species_count
    cdef readonly int most_tips
    cdef const int[::1] tips          # per clade
    cdef const uint64_t[::1] species  # per clade, bit s % 64 for each of its species
    # The ways in which a clade can be the merger of two others: one if it is binary, one per
    # bipartition of a polytomy, one per rooting of an unrooted tree.
    cdef const int[::1] first_split   # per clade, and one past the last
    cdef const int[:, ::1] splits
    # Per locus, its weight and its candidate trees with their shares.
    cdef const double[::1] locus_weight
    cdef const int[::1] first_candidate
    cdef const int[::1] candidate     # a clade; -1 for a tree that has probability 1
    cdef const double[::1] share
