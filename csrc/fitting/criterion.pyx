"""The interface between the search and what it maximises."""

from libc.math cimport INFINITY


cdef class Criterion:
    def twin(self):
        """A workspace for another thread, on the same data."""
        raise NotImplementedError

    cdef int focus(self, const Net* net) except -1 nogil:
        return 0

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int screen(self, const Net* net, double* gain) except -1 nogil:
        return 0


cdef int converge(Criterion criterion, Net* net) except -1 nogil:
    cdef FitLimits limits = FitLimits(-INFINITY, 0, 500)
    cdef double before = -INFINITY
    # Each fresh start forgets curvature that no longer holds.
    for _ in range(20):
        limits.tolerance = 1e-8 * unit_of(net.score) + 1e-14 * abs(net.score)
        criterion.fit(net, &limits)
        if net.score - before < 1e-5 * unit_of(net.score):
            break
        before = net.score
    return 0
