from phylonet_py._core.support.wide cimport Number

# Sets table[u * (most + 1) + v], for 1 <= v <= u <= most, to the probability that u lineages
# become v on an edge of this length. `work` is as large as the table.
cdef void fill_transitions(int most, double length, Number* table, Number* work) noexcept nogil


cdef inline double pairs(int lineages) noexcept nogil:
    return 0.5 * lineages * (lineages - 1)
