# A table of rooted triples has one row per pair of species and one column per third species:
# table[pair_row(a, b) * species + c] belongs to ab|c, and is 0 where c is a or b.

cdef inline Py_ssize_t pair_row(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return max(a, b) * (max(a, b) - 1) // 2 + min(a, b)
