# Binary gene trees as lists of coalescence times.
#
# Each tip is given a slot among those of its species, so that a set of alleles is `words` words of
# bits that mean the same species in every tree.

from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena


cdef struct Coalescence:
    double time
    int left   # one allele of each of the two lineages
    int right


cdef struct Lineage:
    # An edge of a gene tree.
    double born  # below 0 for a tip
    double dies  # infinite above the root
    uint64_t* alleles


cdef struct TimedTree:
    int tips
    Coalescence* coalescences  # in order of time; one more, at infinity, ends them
    Lineage* lineages          # 2 * tips - 1; the first holds every allele
    double base                # its log density in one population, plus its log share of the locus


cdef class TimedTrees:
    # The trees of one locus are consecutive.
    cdef Arena arena
    cdef readonly int species_count
    cdef int words
    cdef uint64_t* slots  # per species, its set of alleles
    cdef int count
    cdef TimedTree* trees
    cdef int loci
    cdef int* locus_end
    cdef double* weight   # per locus
    cdef double tallest
    # Per pair of species, at [a * species_count + b]; infinite on the diagonal.
    cdef double* earliest  # their first coalescence in any tree
    cdef int* earliest_in  # that tree
    cdef double* required  # the time by which they coalesce in every tree of some locus


cdef inline bint holds(const uint64_t* alleles, int slot) noexcept nogil:
    return alleles[slot >> 6] >> (slot & 63) & 1
