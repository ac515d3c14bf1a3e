"""The lengths and gammas that a score depends on."""

from libc.math cimport exp

from phylonet_py._core.network.net cimport Node


cdef class Parameters:
    def __cinit__(self, double max_length):
        self.arena = Arena()
        self.least_apart = max(exp(-max_length), 1e-100) if max_length >= 0 else 1

    cdef int start(self, const Net* net) except -1 nogil:
        cdef int key
        self.arena.reserve(&self.items, 3 * net.size * sizeof(Variable))
        self.arena.reserve(&self.index_of, 4 * net.size * sizeof(int))
        for key in range(4 * net.size):
            self.index_of[key] = NONE
        self.net = net
        self.count = 0
        return 0

    cdef int add(self, int key) noexcept nogil:
        cdef const Node* node = &self.net.nodes[key >> 2]
        cdef double value = node.gamma, least = 0
        if not is_gamma(key):
            least = 1.0 if self.pinned != NULL and self.pinned[key >> 1] else self.least_apart
            value = node.apart[(key >> 1) & 1]
        value = min(max(value, least), 1.0)
        self.items[self.count] = Variable(value, 1 - value, 0, 0, least, key)
        self.index_of[key] = self.count
        self.count += 1
        return self.count - 1

    cdef void clear_slopes(self) noexcept nogil:
        cdef int index
        for index in range(self.count):
            self.items[index].slope = self.items[index].usage = 0

    cdef void store(self, Net* net) noexcept nogil:
        cdef int index, key
        for index in range(net.size):
            net.nodes[index].apart[0] = net.nodes[index].apart[1] = exp(-1.0)
        for index in range(self.count):
            key = self.items[index].key
            if is_gamma(key):
                net.nodes[key >> 2].gamma = self.items[index].value
            else:
                net.nodes[key >> 2].apart[(key >> 1) & 1] = self.items[index].value
