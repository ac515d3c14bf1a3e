"""How many lineages survive an edge.

Tavare's alternating sum loses its digits with many lineages on a short edge. This takes the
exponential of the rate matrix by scaling and squaring, shifted so that every term is positive.
"""

from libc.math cimport exp
from libc.string cimport memcpy, memset

cdef double LONGEST = 800  # exp(-800) is 0
cdef int EXTRA_TERMS = 16  # for a scaled rate of at most 1/2


cdef void fill_transitions(int most, double length, double* table, double* work) noexcept nogil:
    cdef int width = most + 1, squarings = 0
    cdef int u, v, k
    cdef double fastest = pairs(most), step = min(length, LONGEST), total
    cdef double* term = work
    while fastest * step > 0.5:
        step *= 0.5
        squarings += 1
    memset(table, 0, width * width * sizeof(double))
    for u in range(1, width):
        memset(term, 0, (u + 2) * sizeof(double))
        term[u] = table[u * width + u] = exp(-fastest * step)
        for k in range(1, u + EXTRA_TERMS):
            total = step / k
            for v in range(max(u - k, 1), u + 1):
                term[v] = total * (term[v] * (fastest - pairs(v)) + term[v + 1] * pairs(v + 1))
                table[u * width + v] += term[v]
    table[width + 1] = 1
    for _ in range(squarings):
        step *= 2
        memcpy(work, table, width * width * sizeof(double))
        for u in range(2, width):
            table[u * width + u] = exp(-pairs(u) * step)
            for v in range(1, u):
                total = 0
                for k in range(v, u + 1):
                    total += work[u * width + k] * work[k * width + v]
                table[u * width + v] = total
