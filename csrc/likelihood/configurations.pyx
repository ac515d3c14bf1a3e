"""The configurations of lineages that a compilation has met."""

from libc.string cimport memset

from phylonet_py._core.likelihood.product_tape cimport reserve_affordably

cdef enum:
    CONFIGURATIONS_PER_STEP = 1 << 16  # between polls, and per step of progress


cdef class Configurations:
    def __cinit__(self, Arena arena not None, Control control not None):
        self.arena, self.control, self.stamp = arena, control, 1
        grow(self)

    cdef void clear(self) noexcept nogil:
        self.count, self.stamp = 0, self.stamp % STAMPS + 1
        if self.stamp == 1:
            memset(self.known, 0, self.slots * sizeof(Known))

    cdef int remember(self, Key key, int found) except -1 nogil:
        cdef uint32_t mark = mark_of(self, key)
        if 3 * self.count > 2 * self.slots:
            grow(self)
        slot_of(self, key.first, mark)[0] = Known(key.first, mark, found)
        self.count += 1
        if self.count % CONFIGURATIONS_PER_STEP == 0:
            self.control.count_step()
            self.control.poll()
        return found


cdef int grow(Configurations self) except -1 nogil:
    cdef Known* old = self.known
    cdef Known* larger = NULL
    cdef size_t slot, old_slots = self.slots, slots = max(2 * self.slots, 256)
    reserve_affordably(self.arena, &larger, slots * sizeof(Known))
    self.known = <Known*> memset(larger, 0, slots * sizeof(Known))
    self.slots = slots
    for slot in range(old_slots):
        if is_used(self, &old[slot]):
            slot_of(self, old[slot].first, old[slot].mark)[0] = old[slot]
        if slot % (16 * CONFIGURATIONS_PER_STEP) == 0:
            self.control.check()
    self.arena.release(old)
    return 0
