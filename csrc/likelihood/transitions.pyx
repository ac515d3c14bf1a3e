"""How many lineages survive an edge.

Tavare's alternating sum loses its digits with many lineages on a short edge. This takes the
exponential of the rate matrix by scaling and squaring, shifted so that every term is positive.
"""

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from phylonet_py._core.support.wide cimport assign, assign_exp, plus, scaled, times

cdef int EXTRA_TERMS = 16  # for a scaled rate of at most 1/2


cdef void fill_transitions(int most, double length, Number* table, Number* work) noexcept nogil:
    cdef int width = most + 1, squarings = 0
    cdef int u, v, k
    cdef double fastest = pairs(most), step = length, share
    cdef Number total
    cdef Number* term = work
    memset(table, 0, width * width * sizeof(Number))
    if length == INFINITY:
        for u in range(1, width):
            assign(&table[u * width + 1], 1)
        return
    while fastest * step > 0.5:
        step *= 0.5
        squarings += 1
    for u in range(1, width):
        memset(term, 0, (u + 2) * sizeof(Number))
        assign_exp(&term[u], -fastest * step)
        table[u * width + u] = term[u]
        for k in range(1, u + EXTRA_TERMS):
            share = step / k
            for v in range(max(u - k, 1), u + 1):
                term[v] = plus(
                    scaled(term[v], share * (fastest - pairs(v))),
                    scaled(term[v + 1], share * pairs(v + 1)),
                )
                table[u * width + v] = plus(table[u * width + v], term[v])
    assign(&table[width + 1], 1)
    for _ in range(squarings):
        step *= 2
        memcpy(work, table, width * width * sizeof(Number))
        for u in range(2, width):
            assign_exp(&table[u * width + u], -pairs(u) * step)
            for v in range(1, u):
                assign(&total, 0)
                for k in range(v, u + 1):
                    total = plus(total, times(work[u * width + k], work[k * width + v]))
                table[u * width + v] = total
