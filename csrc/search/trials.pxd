from cpython.pythread cimport PyThread_type_lock
from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.search.visited cimport BestSeen, Visited
from phylonet_py._core.network.moves cimport Move, Mover, Rules
from phylonet_py._core.network.net cimport Net

cdef enum:
    BATCH = 32


cdef struct Trial:
    Move move
    double rival   # the score to beat
    bint fitted    # False if the move was impossible, or its result known to lose
    bint abandoned
    uint64_t fingerprint  # of the network that the move made
    uint64_t outcome      # of `net`, which may have lost an edge since
    Net net


cdef class Worker:
    cdef Criterion criterion
    cdef Mover mover
    cdef Net spare
    cdef PyThread_type_lock start
    cdef PyThread_type_lock done
    cdef object failure


cdef class Trials:
    # Fits batches of moves from one network. Trials past the first winner are dropped unseen,
    # so the outcome is the same for any number of threads.
    cdef Arena arena
    cdef Rules rules
    cdef FitLimits limits
    cdef double least_apart  # exp(-longest length)
    cdef Worker lead
    cdef list helpers
    cdef PyObject** helper_at
    cdef int helper_count
    cdef list threads
    cdef bint closing
    cdef Visited visited
    cdef readonly BestSeen best_seen
    cdef Trial* batch
    cdef PyThread_type_lock queue  # guards the next two
    cdef int next
    cdef int stop
    cdef const Net* base
    cdef bint stop_at_winner

    # Runs batch[0:count] from `base`; the index of the first to beat its rival, else `count`.
    # With `all`, every trial is run, known losers too.
    cdef int run(self, const Net* base, int count, bint all) except -1 nogil
    # Deletes an edge with a gamma of 0 whose ends let another edge pass the longest length, as it
    # would take the place of a real reticulation. False if there is none that may go.
    cdef bint drop_stretcher(self, Net* net) noexcept nogil
    # Notes a network fitted outside a batch.
    cdef int record(self, const Net* net) except -1 nogil
