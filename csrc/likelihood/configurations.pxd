from libc.stdint cimport uint32_t, uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.bits cimport prefetch
from phylonet_py._core.support.control cimport Control

cdef enum:
    STAMPS = 255
    UNKNOWN = -1


cdef struct Key:
    # Of a set, as two independent sums over its members, so their order is irrelevant.
    uint64_t first
    uint64_t second


cdef struct Known:
    uint64_t first  # of its key
    uint32_t mark   # 24 bits of `second`, above the stamp; in use if that is the current one
    int found


cdef class Configurations:
    # A hash table of a number for each configuration met.
    cdef Arena arena
    cdef Control control
    cdef Known* known
    cdef size_t slots
    cdef size_t count
    cdef uint32_t stamp

    cdef void clear(self) noexcept nogil
    # The key must be new. Returns `found`.
    cdef int remember(self, Key key, int found) except -1 nogil


cdef inline Key plus(Key one, Key other) noexcept nogil:
    return Key(one.first + other.first, one.second + other.second)


cdef inline uint32_t mark_of(Configurations self, Key key) noexcept nogil:
    return <uint32_t> (key.second >> 32) & ~STAMPS | self.stamp


cdef inline bint is_used(Configurations self, const Known* known) noexcept nogil:
    return known.mark & STAMPS == self.stamp


cdef inline Known* slot_of(Configurations self, uint64_t first, uint32_t mark) noexcept nogil:
    cdef size_t slot = first
    cdef Known* known = &self.known[slot & (self.slots - 1)]
    while is_used(self, known) and (known.first != first or known.mark != mark):
        slot += 1
        known = &self.known[slot & (self.slots - 1)]
    return known


cdef inline int recalled(Configurations self, Key key) noexcept nogil:
    cdef const Known* known = slot_of(self, key.first, mark_of(self, key))
    return known.found if is_used(self, known) else UNKNOWN


cdef inline void expect(Configurations self, Key key) noexcept nogil:
    """Waiting for the entries of a large table would take a third of the time."""
    prefetch(&self.known[key.first & (self.slots - 1)])
