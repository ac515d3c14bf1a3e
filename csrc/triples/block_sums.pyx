"""Triple counts summed over blocks of species."""

from libc.string cimport memset

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.triples.triple_counts cimport pair_row


cdef class BlockSums:
    def __cinit__(self, const double[:, ::1] table not None):
        self.arena = Arena()
        self.table = table
        self.species = table.shape[1]
        if table.shape[0] != pair_row(self.species, 0):
            raise ValueError("The table has the wrong shape.")
        if table.shape[0]:
            self.counts = &table[0, 0]
        self.species_at = <int*> self.arena.take(self.species * sizeof(int))
        cdef int position
        for position in range(self.species):
            self.species_at[position] = position

    cdef void arrange(self, Ancestry ancestry) noexcept nogil:
        cdef int root = ancestry.size - 1
        cdef int rank = root
        cdef int position = 0
        while position < self.species:
            while ancestry.places[rank].first_dominated != NONE:
                rank = ancestry.places[rank].first_dominated
            self.species_at[position] = ancestry.places[rank].node
            position += 1
            while rank != root and ancestry.places[rank].next_dominated == NONE:
                rank = ancestry.places[rank].dominator
            rank = ancestry.places[rank].next_dominated

    cdef int tabulate(self) except -1 nogil:
        cdef Py_ssize_t n = self.species
        cdef Py_ssize_t i, j, k, odd, a, b, c
        cdef double[3] row
        cdef double* plane
        cdef double* cell
        cdef const double* before
        if self.prefix == NULL:
            self.slab = <Py_ssize_t*> self.arena.take((n + 2) * sizeof(Py_ssize_t))
            for k in range(n + 2):
                self.slab[k] = k * (k + 1) * (k + 2) // 2
            self.prefix = <double*> self.arena.take((self.slab[n + 1] + 3 * n + 3) * 8)
        plane = self.prefix + self.slab[n + 1]
        for k in range(1, n + 1):
            c = self.species_at[k - 1]
            memset(plane, 0, 3 * (k + 1) * sizeof(double))
            for j in range(1, k + 1):
                b = self.species_at[j - 1]
                cell = self.prefix + self.slab[k] + 3 * pair_row(j + 1, 0)
                before = self.prefix + self.slab[k - 1] + 3 * pair_row(min(j, k - 1) + 1, 0)
                for odd in range(3):
                    row[odd] = 0
                    plane[3 * j + odd] = plane[3 * (j - 1) + odd]
                for i in range(1, j + 1):
                    if i < j < k:
                        a = self.species_at[i - 1]
                        row[0] += self.counts[pair_row(b, c) * n + a]
                        row[1] += self.counts[pair_row(a, c) * n + b]
                        row[2] += self.counts[pair_row(a, b) * n + c]
                    for odd in range(3):
                        plane[3 * i + odd] += row[odd]
                        cell[3 * i + odd] = before[3 * min(i, k - 1) + odd] + plane[3 * i + odd]
        return 0

    cdef void add(self, const Span* u, const Span* v, const Span* w, double* sums) noexcept nogil:
        if self.prefix == NULL:
            sums[0] += direct_sum(self, v, w, u)
            sums[1] += direct_sum(self, u, w, v)
            sums[2] += direct_sum(self, u, v, w)
            return
        cdef int at_u = (u.start > v.start) + (u.start > w.start)
        cdef int at_v = (v.start > u.start) + (v.start > w.start)
        cdef int at_w = 3 - at_u - at_v
        cdef const Span* ordered[3]
        ordered[at_u], ordered[at_v], ordered[at_w] = u, v, w
        cdef Py_ssize_t low = 3 * ordered[0].start
        cdef Py_ssize_t high = 3 * ordered[0].stop
        cdef Py_ssize_t near = 3 * (ordered[1].start * (ordered[1].start + 1) >> 1)
        cdef Py_ssize_t far = 3 * (ordered[1].stop * (ordered[1].stop + 1) >> 1)
        cdef const double* front = self.prefix + self.slab[ordered[2].start]
        cdef const double* back = self.prefix + self.slab[ordered[2].stop]
        cdef double[3] box
        cdef int odd
        for odd in range(3):
            box[odd] = (
                (back[far + high] - back[far + low]) - (back[near + high] - back[near + low])
            ) - (
                (front[far + high] - front[far + low]) - (front[near + high] - front[near + low])
            )
            front += 1
            back += 1
        sums[0] += box[at_u]
        sums[1] += box[at_v]
        sums[2] += box[at_w]


cdef double direct_sum(
    BlockSums sums, const Span* u, const Span* v, const Span* odd
) noexcept nogil:
    cdef const int* at = sums.species_at
    cdef const double* row
    cdef double total = 0, in_row
    cdef int a, b, c
    for a in range(u.start, u.stop):
        for b in range(v.start, v.stop):
            row = sums.counts + pair_row(at[a], at[b]) * sums.species
            in_row = 0
            for c in range(odd.start, odd.stop):
                in_row += row[at[c]]
            total += in_row
    return total
