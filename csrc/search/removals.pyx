"""Taking reticulation edges out."""

from libc.math cimport INFINITY

from phylonet_py._core.fitting.criterion cimport FitLimits
from phylonet_py._core.network.moves cimport DELETE, Move
from phylonet_py._core.network.net cimport NONE, Net, copy_net, is_hybrid
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.search.searcher cimport Searcher
from phylonet_py._core.search.trials cimport Trials, Worker
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.team cimport Work

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds


cdef class Fits(Work):
    """Fits points in place."""

    cdef Arena arena
    cdef Trials trials
    cdef FitLimits limits
    cdef Net** nets

    def __cinit__(self, Trials trials not None, list points not None, double rival):
        cdef Point point
        cdef int index
        self.arena, self.trials = Arena(), trials
        rounds = max(trials.limits.rounds, REFIT_ROUNDS)
        self.limits = FitLimits(rival, trials.limits.tolerance, rounds)
        self.nets = <Net**> self.arena.take(len(points) * sizeof(Net*))
        for index, point in enumerate(points):
            self.nets[index] = &point.net

    cdef int finish(self, int member, int item) except -1 nogil:
        (<Worker> self.trials.worker_at[member]).criterion.fit(self.nets[item], &self.limits)
        return 0


def removals(Searcher searcher not None, Point point not None, double rival=-INFINITY):
    """The fitted networks left by deleting one reticulation edge, with whether each is allowed.

    One that cannot reach `rival` is only roughly fitted.
    """
    cdef Net* net = &searcher.spare
    cdef Move move
    cdef int edge
    searcher.load(point)
    found = []
    for edge in range(2 * point.net.leaves, 2 * point.net.size):
        move = Move(DELETE, edge, NONE, NONE)
        if is_hybrid(&point.net, edge >> 1):
            copy_net(net, &point.net)
            if searcher.mover.apply(net, &move):
                found.append((point_of(net), searcher.mover.allows(net)))
    cdef Fits fits = Fits(searcher.trials, [reduced for reduced, _ in found], rival)
    cdef int count = len(found)
    with nogil:
        searcher.trials.team.share(fits, count)
    return found
