"""Triple counts summed over blocks of species."""

from libc.math cimport frexp, ldexp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.triples.triple_counts cimport pair_row

import sys

if sys.byteorder != "little":
    raise ImportError("The packed sums of triples need a little-endian processor.")

cdef enum:
    TOTAL_BITS = 52


cdef class BlockSums:
    def __cinit__(self, const double[:, ::1] table not None):
        self.arena = Arena()
        self.table = table
        self.species = table.shape[1]
        if table.shape[0] != pair_row(self.species, 0):
            raise ValueError("The table has the wrong shape.")
        if table.shape[0]:
            self.counts = &table[0, 0]
        self.species_at = <int*> self.arena.take(2 * self.species * sizeof(int))
        self.position_of = self.species_at + self.species
        cdef int position
        for position in range(self.species):
            self.species_at[position] = self.position_of[position] = position

    cdef void arrange(self, Ancestry ancestry) noexcept nogil:
        cdef int root = ancestry.size - 1
        cdef int rank = root
        cdef int position = 0
        while position < self.species:
            while ancestry.places[rank].first_dominated != NONE:
                rank = ancestry.places[rank].first_dominated
            self.species_at[position] = ancestry.places[rank].node
            self.position_of[ancestry.places[rank].node] = position
            position += 1
            while rank != root and ancestry.places[rank].next_dominated == NONE:
                rank = ancestry.places[rank].dominator
            rank = ancestry.places[rank].next_dominated

    cdef int tabulate(self) except -1 nogil:
        cdef Py_ssize_t n = self.species
        cdef Py_ssize_t i, j, k, odd, a, b, c
        cdef uint64_t[3] row
        cdef uint64_t total
        choose_grain(self)
        self.slab = <Py_ssize_t*> self.arena.take((n + 2) * sizeof(Py_ssize_t))
        for k in range(n + 2):
            self.slab[k] = k * (k + 1) * (k + 2) // 2 * self.width
        self.prefix = <char*> self.arena.take(self.slab[n + 1] + sizeof(uint64_t))
        cdef Py_ssize_t width = self.width
        cdef double per_grain = 1 / self.grain
        cdef const double* counts = self.counts
        cdef const int* at = self.species_at
        cdef uint64_t* plane = <uint64_t*> self.arena.take((3 * n + 3) * sizeof(uint64_t))
        cdef char* cell
        cdef const char* before
        for k in range(1, n + 1):
            c = at[k - 1]
            memset(plane, 0, 3 * (k + 1) * sizeof(uint64_t))
            cell = <char*> memset(self.prefix + self.slab[k], 0, 3 * width) + 3 * width
            for j in range(1, k + 1):
                b = at[j - 1]
                before = self.prefix + self.slab[k - 1] + 3 * width * pair_row(min(j, k - 1) + 1, 0)
                for odd in range(3):
                    row[odd] = 0
                    plane[3 * j + odd] = plane[3 * (j - 1) + odd]
                    write(cell + odd * width, 0)
                cell += 3 * width
                for i in range(1, j + 1):
                    if i < j < k:
                        a = at[i - 1]
                        row[0] += <int64_t> (counts[pair_row(b, c) * n + a] * per_grain + 0.5)
                        row[1] += <int64_t> (counts[pair_row(a, c) * n + b] * per_grain + 0.5)
                        row[2] += <int64_t> (counts[pair_row(a, b) * n + c] * per_grain + 0.5)
                    for odd in range(3):
                        plane[3 * i + odd] += row[odd]
                        total = read(before + (3 * min(i, k - 1) + odd) * width)
                        write(cell, total + plane[3 * i + odd])
                        cell += width
        return 0

    cdef void borrow(self, BlockSums lender) noexcept:
        memcpy(self.species_at, lender.species_at, 2 * self.species * sizeof(int))
        self.lender, self.prefix, self.slab = lender, lender.prefix, lender.slab
        self.grain, self.width = lender.grain, lender.width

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
        cdef Py_ssize_t stride = 3 * self.width
        cdef Py_ssize_t low = stride * ordered[0].start
        cdef Py_ssize_t high = stride * ordered[0].stop
        cdef Py_ssize_t near = stride * (ordered[1].start * (ordered[1].start + 1) >> 1)
        cdef Py_ssize_t far = stride * (ordered[1].stop * (ordered[1].stop + 1) >> 1)
        cdef const char* front = self.prefix + self.slab[ordered[2].start]
        cdef const char* back = self.prefix + self.slab[ordered[2].stop]
        cdef uint64_t mask = (<uint64_t> 1 << 8 * self.width) - 1
        cdef uint64_t word
        cdef double[3] box
        cdef int odd
        for odd in range(3):
            word = rectangle(back, low, high, near, far) - rectangle(front, low, high, near, far)
            box[odd] = <int64_t> (word & mask) * self.grain
            front += self.width
            back += self.width
        sums[0] += box[at_u]
        sums[1] += box[at_v]
        sums[2] += box[at_w]


cdef void choose_grain(BlockSums sums) noexcept nogil:
    """1 for whole counts, and otherwise the finest at which a double holds their total."""
    cdef double count, total = 0
    cdef bint whole = True
    cdef Py_ssize_t index
    cdef int bits
    for index in range(pair_row(sums.species, 0) * sums.species):
        count = sums.counts[index]
        total += count
        whole &= count < 1e15 and count == <int64_t> count
    frexp(total, &bits)
    if whole and bits <= TOTAL_BITS:
        sums.grain, sums.width = 1, bits // 8 + 1
    else:
        sums.grain, sums.width = ldexp(1, max(bits - TOTAL_BITS, -1000)), TOTAL_BITS // 8 + 1


# A number's neighbours fill the high bytes of a word, and the mask drops what they add to a sum.
cdef inline uint64_t read(const char* cell) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, cell, sizeof(word))
    return word


cdef inline void write(char* cell, uint64_t word) noexcept nogil:
    """Spoils the next cells, so the table is written in order."""
    memcpy(cell, &word, sizeof(word))


cdef inline uint64_t rectangle(
    const char* slab, Py_ssize_t low, Py_ssize_t high, Py_ssize_t near, Py_ssize_t far
) noexcept nogil:
    cdef uint64_t wide = read(slab + far + high) - read(slab + far + low)
    return wide - (read(slab + near + high) - read(slab + near + low))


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
