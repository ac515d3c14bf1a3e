"""The limit on the work of counting extra lineages."""

from phylonet_py.errors import LimitError


cdef int refuse(const Budget* budget) except -1 with gil:
    raise LimitError(
        f"{budget.excess.decode()}: the count of extra lineages stops at {budget.most:,} "
        "comparisons for one clade."
    )
