"""What a run remembers: the topologies that it has tried, and the best ones."""

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from phylonet_py._core.network.net cimport Node, copy_net, reticulations
from phylonet_py._core.network.point cimport point_of


cdef class Visited:
    def __cinit__(self, size_t size=256):
        self.arena = Arena()
        self.size = size
        self.slots = <Visit*> self.arena.take(self.size * sizeof(Visit))

    cdef double ceiling(self, uint64_t fingerprint) noexcept nogil:
        cdef Visit* visit = slot_of(self, fingerprint)
        return visit.ceiling if visit.fingerprint else INFINITY

    cdef int note(self, uint64_t fingerprint, double ceiling) except -1 nogil:
        cdef Visit* old = self.slots
        cdef size_t slot
        if 2 * self.count > self.size:
            self.slots = <Visit*> self.arena.take(4 * self.size * sizeof(Visit))
            self.size *= 4
            for slot in range(self.size // 4):
                if old[slot].fingerprint:
                    slot_of(self, old[slot].fingerprint)[0] = old[slot]
            self.arena.release(old)
        cdef Visit* visit = slot_of(self, fingerprint)
        self.count += not visit.fingerprint
        visit[0] = Visit(fingerprint, ceiling)
        return 0

    cdef void clear(self) noexcept nogil:
        self.count = 0
        memset(self.slots, 0, self.size * sizeof(Visit))

    cdef Visited copy(self):
        cdef Visited other = Visited(self.size)
        other.count = self.count
        memcpy(other.slots, self.slots, self.size * sizeof(Visit))
        return other


cdef inline Visit* slot_of(Visited visited, uint64_t fingerprint) noexcept nogil:
    cdef size_t slot = fingerprint & (visited.size - 1)
    while visited.slots[slot].fingerprint not in (0, fingerprint):
        slot = (slot + 1) & (visited.size - 1)
    return &visited.slots[slot]


cdef class BestSeen:
    def __cinit__(self, unsigned short levels, unsigned short width):
        self.arena = Arena()
        self.levels = levels
        self.width = max(width, 1)
        self.count = <int*> self.arena.take(levels * sizeof(int))
        self.rows = <Entry**> self.arena.take(levels * sizeof(Entry*))

    def points(self):
        """Best first."""
        cdef int level, place
        found = [
            point_of(&self.rows[level][place].net)
            for level in range(self.levels)
            for place in range(self.count[level])
        ]
        return sorted(found, key=lambda point: -point.score)

    cdef int offer_all(self, BestSeen other) except -1 nogil:
        cdef int level, place
        for level in range(other.levels):
            for place in range(other.count[level]):
                self.offer(&other.rows[level][place].net, other.rows[level][place].fingerprint)
        return 0

    cdef int offer(self, const Net* net, uint64_t fingerprint) except -1 nogil:
        cdef int level = reticulations(net)
        if self.rows[level] == NULL:
            self.rows[level] = <Entry*> self.arena.take(self.width * sizeof(Entry))
        cdef Entry* row = self.rows[level]
        cdef Entry* target = row
        cdef int place
        for place in range(self.count[level]):
            if row[place].fingerprint == fingerprint:
                target = &row[place]
                break
            if row[place].net.score < target.net.score:
                target = &row[place]
        else:
            if self.count[level] < self.width:
                target = &row[self.count[level]]
                target.net.nodes = <Node*> self.arena.take(net.size * sizeof(Node))
                target.net.score = -INFINITY
                self.count[level] += 1
        if target.net.size == 0 or net.score > target.net.score:
            target.fingerprint = fingerprint
            copy_net(&target.net, net)
        return 0
