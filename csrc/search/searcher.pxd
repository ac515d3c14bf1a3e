from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.search.visited cimport Visited
from phylonet_py._core.network.moves cimport Mover
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.network.point cimport Point
from phylonet_py._core.search.prospects cimport Prospects
from phylonet_py._core.search.trials cimport Trials


cdef class Searcher:
    # One run's workspace. The steps of a search are functions of this and a Point.
    cdef Arena arena
    cdef Criterion criterion
    cdef Trials trials
    cdef Mover mover
    cdef Prospects prospects
    cdef bint fits_lengths
    cdef int capacity     # in nodes
    cdef int ceiling      # the most reticulations that any stage may allow
    cdef uint64_t random
    cdef double tolerance  # the user's, for scores of ordinary size
    cdef double weight_scale
    cdef readonly double unit        # a meaningful difference in score
    cdef readonly double least_step  # a smaller gain is no improvement
    cdef Visited climbed  # the networks that climbs have stood on, with their scores
    cdef double summit    # the highest of those scores
    cdef Net current
    cdef Net spare
    cdef int pending      # moves waiting in the batch
    cdef int passed       # nodes in `trials.passed`
    cdef list screenings  # one for each thread, once needed
    cdef bytes hybrids
    cdef bytes outgroup

    # For a fit whose score is set against that of another fit.
    cdef FitLimits close_limits(self, double rival) noexcept
    # Refuses a point of another search.
    cdef int check(self, Point point) except -1
    # Makes the point the current network.
    cdef int load(self, Point point) except -1
    # Makes a fitted network the current one.
    cdef int accept(self, const Net* net) except -1 nogil
    # Of the current network.
    cdef uint64_t fingerprint(self) noexcept nogil
    # Notes that a climb stands on the current network. True if one did before, scoring as well.
    cdef bint mark_climbed(self) except -1 nogil
    # Fits the current network, and records it.
    cdef int refit(self, double tolerance, int rounds) except -1 nogil
