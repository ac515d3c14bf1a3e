from phylonet_py._core.support.control cimport Control
from phylonet_py._core.network.net cimport Net


cdef struct FitLimits:
    double rival      # a fit may stop once it clearly cannot reach this; it may rise meanwhile
    double tolerance  # it has converged when less than this is left to gain
    int rounds        # at most this many steps


cdef class Criterion:
    # What the search maximises. One object is one thread's workspace; `twin` makes another.
    # A score may depend on the network and the last `focus`, and on nothing else.
    cdef readonly int species_count
    cdef Control control

    # Announces the network whose neighbours come next. Called on the original, never on a twin,
    # and only while the twins are idle.
    cdef int focus(self, const Net* net) except -1 nogil
    # Sets `net.score` (higher is better) and the parameters that give it, starting from those in
    # `net`. Returns 1 if it stopped early because of `limits.rival`, else 0.
    cdef int fit(self, Net* net, const FitLimits* limits) except -1 nogil
    # Optional; returns 0 if not offered. Estimates the worth of each new reticulation edge for the
    # fitted `net`: gain[donor * 2 * net.size + recipient], both being edges.
    # Other places in `gain` mean nothing.
    cdef int screen(self, const Net* net, double* gain) except -1 nogil


# The size of a meaningful difference in score: 1, unless scores are tiny or huge.
cdef inline double unit_of(double score) noexcept nogil:
    return max(min(abs(score) / 1e3, 1.0), abs(score) / 1e10)


# Fits until nothing is left to gain.
cdef int converge(Criterion criterion, Net* net) except -1 nogil
