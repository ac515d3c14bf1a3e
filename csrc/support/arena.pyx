"""Growable C memory with one owner, usable without the GIL."""

from libc.stdlib cimport free, realloc
from libc.string cimport memset


cdef int out_of_memory() except -1 with gil:
    raise MemoryError()


cdef class Arena:
    def __dealloc__(self):
        cdef Block* block
        while self.newest != NULL:
            block = self.newest
            self.newest = block.previous
            free(block)

    cdef void* take(self, size_t size) except NULL nogil:
        cdef void* memory = NULL
        self.reserve(&memory, size)
        return memset(memory, 0, size)

    cdef int reserve(self, void* slot, size_t size) except -1 nogil:
        cdef void* memory = (<void**> slot)[0]
        cdef size_t held = capacity_of(memory)
        if memory != NULL and size <= held:
            return 0
        size = max(size, held + held // 2)
        if self.limit and self.used + size - held > self.limit:
            return out_of_memory()
        cdef Block* block = NULL if memory == NULL else <Block*> memory - 1
        block = <Block*> realloc(block, sizeof(Block) + size)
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
        free(block)
