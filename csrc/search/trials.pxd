from cpython.ref cimport PyObject
from libc.stdint cimport uint64_t

from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.team cimport Team, Work
from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.search.visited cimport BestSeen, Visited
from phylonet_py._core.network.moves cimport Move, Mover, Rules
from phylonet_py._core.network.net cimport Net

cdef enum:
    BATCH = 32


cdef struct Trial:
    Move move
    double rival   # the score to beat
    int passed     # how many of `Trials.passed` are settled if the trials before this one lose
    bint fitted    # False if the move was impossible, or its result known to lose
    bint abandoned
    uint64_t fingerprint  # of the network that the move made
    uint64_t outcome      # of `net`, which may have lost an edge since
    FitLimits limits
    Net net


cdef class Worker:
    # One thread's workspace.
    cdef Criterion criterion
    cdef Criterion guide  # ranks new edges; may be the criterion itself
    cdef Mover mover
    cdef Net spare


cdef class Trials(Work):
    # Fits batches of moves from one network. Trials past the first winner are dropped unseen,
    # so the outcome is the same for any number of threads.
    cdef Arena arena
    cdef Rules rules
    cdef FitLimits limits
    cdef double least_apart  # exp(-longest length)
    cdef Team team
    cdef Worker lead
    cdef list workers
    cdef PyObject** worker_at  # per member of the team
    cdef Visited visited
    cdef readonly BestSeen best_seen
    cdef Trial* batch
    cdef int* passed  # nodes whose moves a climb has queued
    cdef int settled  # what that makes their `settled`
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
