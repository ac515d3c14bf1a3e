"""The random steps of a search."""

from libc.math cimport log, pow

from phylonet_py._core.network.moves cimport DELETE, Move, hybrid_edge
from phylonet_py._core.network.net cimport NONE, Net, copy_net, reticulations
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.support.rng cimport uniform
from phylonet_py._core.search.trials cimport Trial

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds

cdef enum:
    PROPOSALS_AT_ONCE = 12
    ATTEMPTS = 200  # draws after which no move is taken to be possible


cdef bint random_move(Searcher searcher) noexcept nogil:
    cdef Move move
    for _ in range(ATTEMPTS):
        copy_net(&searcher.spare, &searcher.current)
        move = searcher.mover.draw(&searcher.spare, &searcher.random)
        if searcher.mover.apply(&searcher.spare, &move) and searcher.mover.allows(&searcher.spare):
            return True
    return False


def shake(Searcher searcher not None, Point point not None, int moves):
    """The network after some random moves, fitted."""
    searcher.load(point)
    with nogil:
        for _ in range(moves):
            if random_move(searcher):
                copy_net(&searcher.current, &searcher.spare)
        searcher.criterion.focus(&searcher.current)
        searcher.refit(searcher.trials.limits.tolerance, REFIT_ROUNDS)
    return point_of(&searcher.current)


def without_random_edge(Searcher searcher not None, Point point not None):
    """The network less one reticulation edge, fitted; as it is if none can go."""
    cdef Net* net = &searcher.spare
    cdef Move move = Move(DELETE, NONE, NONE, NONE)
    searcher.load(point)
    for _ in range(ATTEMPTS if reticulations(&point.net) else 0):
        copy_net(net, &point.net)
        move.edge = hybrid_edge(net, &searcher.random)
        if searcher.mover.apply(net, &move) and net.size == point.net.size - 2:
            return searcher.fitted(point_of(net))
    return point


def anneal(
    Searcher searcher not None, Point point not None, int proposals, double hot, double cold
):
    """Where a walk over fitted topologies ends, as the temperature falls from `hot` to `cold`."""
    cdef Net* net = &searcher.current
    cdef Trial* batch = searcher.trials.batch
    cdef double temperature
    cdef int index, count, winner, made = 0
    searcher.load(point)
    with nogil:
        while made < proposals:
            temperature = hot * pow(cold / hot, <double> made / proposals) if hot > 0 else 0.0
            count = min(proposals - made, PROPOSALS_AT_ONCE)
            for index in range(count):
                batch[index].move = searcher.mover.draw(net, &searcher.random)
                batch[index].passed = 0
                batch[index].rival = net.score + temperature * log(uniform(&searcher.random))
            winner = searcher.trials.run(net, count, False)
            if winner < count:
                searcher.accept(&batch[winner].net)
            made += min(winner + 1, count)
    return point_of(net)
