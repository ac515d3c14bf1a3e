from libc.stdint cimport uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena


cdef struct Span:
    # Positions start to stop - 1 in the order of the species.
    int start
    int stop


cdef class BlockSums:
    # Sums of triple counts over three disjoint spans of species.
    cdef Arena arena
    cdef const double[:, ::1] table
    cdef const double* counts
    cdef int species
    cdef int* species_at
    cdef int* position_of
    # For i <= j <= k: the sums over positions a < b < c with a < i, b < j and c < k, of the
    # triples whose odd one out is a, b and c. NULL until `tabulate`.
    # They are whole numbers of `grain`, so a sum does not depend on the order of the species.
    # Each takes `width` bytes, as few as the total needs.
    cdef char* prefix
    cdef double grain
    cdef Py_ssize_t width
    cdef BlockSums lender  # of `prefix`, if it is not ours
    cdef Py_ssize_t* slab  # where each k starts in `prefix`

    # Orders the species so that each node dominates one span.
    cdef void arrange(self, Ancestry ancestry) noexcept nogil
    # Makes sums cost eight look-ups. Counts are rounded to the grain, so only searches do it.
    # Called once.
    cdef int tabulate(self) except -1 nogil
    # Takes the order and the table of other sums of the same counts, which must not change.
    cdef void borrow(self, BlockSums lender) noexcept
    # Adds to sums[i] the triples whose odd one out lies in the i-th span.
    cdef void add(self, const Span* u, const Span* v, const Span* w, double* sums) noexcept nogil
