from libc.stdint cimport uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.block_sums cimport BlockSums, Span


cdef struct Clade:
    # The sampled leaves that a node dominates.
    uint64_t word    # random, and equal for equal sets
    int size
    Span hull
    int first_span   # in `spans`; NONE until they are needed
    int span_count


cdef struct Counted:
    uint64_t key
    double[3] counts  # by which of the three clades holds the odd one out


cdef class ClassCounts:
    # The triples of three clades. Neighbouring networks share most classes, so it remembers them.
    cdef Arena arena
    cdef BlockSums sums
    cdef Ancestry ancestry
    cdef Clade* clades   # per rank
    cdef Span* spans
    cdef int span_count
    cdef Counted* known  # buckets of two, the newer first
    cdef size_t buckets
    cdef size_t asked    # since `restart`
    cdef long long extra_boxes  # summed so far, beyond one for each class

    # `ancestry` must describe the new network.
    cdef int restart(self) except -1 nogil
    cdef int count(self, int u, int v, int w, double* counts) except -1 nogil


cdef inline const double* counts_of(ClassCounts self, int u, int v, int w) except NULL nogil:
    """Of the clades at three ranks. The next call may overwrite them."""
    cdef uint64_t key = self.clades[u].word + 3 * self.clades[v].word + 5 * self.clades[w].word
    cdef Counted* bucket = self.known + 2 * (key & (self.buckets - 1))
    cdef Counted* found = bucket + (bucket[1].key == key)
    self.asked += 1
    if found.key != key:
        bucket[1] = bucket[0]
        self.count(u, v, w, found.counts)
        found.key = key
    return found.counts
