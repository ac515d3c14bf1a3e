from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.network.net cimport Net


cdef struct Visit:
    uint64_t fingerprint  # 0 marks a free slot
    double ceiling


cdef class Visited:
    # For each topology tried, a score that it is not expected to pass.
    cdef Arena arena
    cdef Visit* slots
    cdef size_t size
    cdef size_t count

    # Infinite for a topology not yet tried.
    cdef double ceiling(self, uint64_t fingerprint) noexcept nogil
    cdef int note(self, uint64_t fingerprint, double ceiling) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef Visited copy(self)


cdef struct Entry:
    uint64_t fingerprint
    Net net


cdef class BestSeen:
    # The best few distinct networks for each number of reticulations, in no order.
    cdef Arena arena
    cdef int levels
    cdef int width
    cdef int* count  # per number of reticulations
    cdef Entry** rows

    cdef int offer(self, const Net* net, uint64_t fingerprint) except -1 nogil
    cdef int offer_all(self, BestSeen other) except -1 nogil
