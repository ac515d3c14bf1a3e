"""Growable C memory with one owner, usable without the GIL."""

from libc.stdlib cimport free, realloc
from libc.string cimport memmove, memset

cdef extern from * nogil:
    """
    #include <sys/mman.h>
    #ifdef MADV_HUGEPAGE
    #define ask_for_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
    #else
    #define ask_for_huge_pages(start, size)
    #endif
    """
    void ask_for_huge_pages(void* start, size_t size)

cdef enum:
    CACHE_LINE = 64
    PAGE = 4096
    # From this size on, page faults and address look-ups take much of the time of a table.
    LARGE = 32 << 20


cdef int out_of_memory() except -1 with gil:
    raise MemoryError()


cdef Block* resized(Block* block, size_t size) noexcept nogil:
    """NULL if there is no memory. `realloc` grows a large block without a copy."""
    cdef bint is_new = block == NULL
    cdef size_t was = 0 if is_new else block.offset, held = 0 if is_new else block.size
    cdef char* start = NULL if is_new else <char*> block - was
    cdef size_t bytes_needed = CACHE_LINE + sizeof(Block) + size
    start = <char*> realloc(start, bytes_needed)
    if start == NULL:
        return NULL
    if size >= LARGE:
        ask_for_huge_pages(start - <size_t> start % PAGE, <size_t> start % PAGE + bytes_needed)
    cdef size_t offset = -<size_t> (start + sizeof(Block)) % CACHE_LINE
    block = <Block*> (start + offset)
    if offset != was and not is_new:
        memmove(block, start + was, sizeof(Block) + held)
    block.offset = offset
    return block


cdef class Arena:
    def __dealloc__(self):
        cdef Block* block
        while self.newest != NULL:
            block = self.newest
            self.newest = block.previous
            free(<char*> block - block.offset)

    cdef void* take(self, size_t size) except NULL nogil:
        cdef void* memory = NULL
        self.reserve(&memory, size)
        return memset(memory, 0, size)

    cdef int reserve(self, void* slot, size_t size) except -1 nogil:
        cdef void* memory = (<void**> slot)[0]
        cdef size_t held = capacity_of(memory)
        if memory != NULL and size <= held:
            return 0
        # A small block is copied to fresh pages when it grows, and its spare ones cost nothing.
        size = max(size, held + held // 2, min(4 * held, LARGE // 2))
        if self.limit and self.used + size - held > self.limit:
            return out_of_memory()
        cdef Block* block = resized(NULL if memory == NULL else <Block*> memory - 1, size)
        if block == NULL:
            return out_of_memory()
        if memory == NULL:
            block.previous = self.newest
            block.next = NULL
        if block.previous != NULL:
            block.previous.next = block
        if block.next != NULL:
            block.next.previous = block
        else:
            self.newest = block
        block.size = size
        self.used += size - held
        (<void**> slot)[0] = block + 1
        return 0

    cdef int grown(self, size_t needed) except -1 nogil:
        return min(256 + 2 * needed, 1 << 30) if needed < 1 << 30 else out_of_memory()

    cdef void release(self, void* memory) noexcept nogil:
        if memory == NULL:
            return
        cdef Block* block = <Block*> memory - 1
        if block.previous != NULL:
            block.previous.next = block.next
        if block.next != NULL:
            block.next.previous = block.previous
        else:
            self.newest = block.previous
        self.used -= block.size
        free(<char*> block - block.offset)
