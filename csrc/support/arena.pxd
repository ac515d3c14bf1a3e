cdef struct Block:
    Block* previous
    Block* next
    size_t size
    size_t offset  # from the start of the allocation, so that what follows starts a cache line


cdef class Arena:
    # Owns C memory and frees all of it with itself. One thread uses it at a time.
    cdef Block* newest
    cdef size_t used
    cdef size_t limit  # in bytes; 0 for none. Passing it raises MemoryError.

    # Zeroed memory.
    cdef void* take(self, size_t size) except NULL nogil
    # Makes the pointer at `slot` (NULL at first) hold at least `size` bytes, keeping its content.
    cdef int reserve(self, void* slot, size_t size) except -1 nogil
    # A capacity well above `needed` items, all of which an int can index.
    cdef int grown(self, size_t needed) except -1 nogil
    # Frees early what `take` or `reserve` gave; NULL is ignored.
    cdef void release(self, void* memory) noexcept nogil


cdef inline size_t capacity_of(const void* memory) noexcept nogil:
    return 0 if memory == NULL else (<const Block*> memory - 1).size
