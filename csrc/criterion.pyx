"""The interface between the search and what it maximises."""


cdef class Criterion:
    def twin(self):
        """A workspace for another thread, on the same data."""
        raise NotImplementedError

    cdef int focus(self, const Net* net) except -1 nogil:
        return 0

    cdef int fit(self, Net* net, const Effort* effort) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int screen(self, const Net* net, double* gain) except -1 nogil:
        return 0
