cdef class Control:
    # Shared by Python and every thread of one job.
    cdef readonly bint cancelled
    cdef readonly long long steps  # networks tried, or the like; approximate, for progress only

    cdef void count_step(self) noexcept nogil
    # Raises Cancelled once `cancel` has been called. Costs next to nothing.
    cdef int check(self) except -1 nogil
    # Also lets Python handle a signal. Takes the GIL, so call it every few milliseconds at most.
    cdef int poll(self) except -1 nogil
