from libc.stdint cimport int64_t

from phylonet_py._core.support.control cimport Control

cdef enum:
    POLL_WORK = 1_000_000


cdef struct Budget:
    # Of comparisons for one clade of a gene tree.
    int64_t most
    const char* excess  # what it means to need more
    int64_t spent
    int64_t unpolled


cdef int refuse(const Budget* budget) except -1 with gil


cdef inline int spend(Budget* budget, int64_t work, Control control) except -1 nogil:
    budget.unpolled += work
    if budget.unpolled < POLL_WORK:
        return 0
    budget.spent += budget.unpolled
    budget.unpolled = 0
    return refuse(budget) if budget.spent > budget.most else control.poll()
