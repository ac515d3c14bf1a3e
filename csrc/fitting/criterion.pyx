"""The interface between the search and what it maximises."""

from libc.math cimport INFINITY

from phylonet_py.tuning import TUNING

cdef int PASSES = TUNING.converging_passes
cdef int ROUNDS = TUNING.converging_rounds
cdef double CONVERGED = TUNING.converged
cdef double CONVERGED_STEP = TUNING.converged_step


cdef class Criterion:
    def twin(self):
        """A workspace for another thread, on the same data."""
        raise NotImplementedError

    def share(self, once):
        """Lets it use what other runs on the same data have made. `once(make)` gives what the
        first of them got from `make()`."""

    cdef int focus(self, const Net* net) except -1 nogil:
        return 0

    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int screen(self, const Net* net, double* gain) except -1 nogil:
        return 0


cdef int converge(Criterion criterion, Net* net) except -1 nogil:
    cdef FitLimits limits = FitLimits(-INFINITY, 0, ROUNDS)
    cdef double before = -INFINITY
    for _ in range(PASSES):
        limits.tolerance = CONVERGED_STEP * unit_of(net.score) + 1e-14 * abs(net.score)
        criterion.fit(net, &limits)
        if net.score - before <= CONVERGED * unit_of(net.score):
            break
        before = net.score
    return 0
