"""The random steps of a search."""

from libc.math cimport log, pow

from phylonet_py._core.network.moves cimport Move
from phylonet_py._core.network.net cimport Net, Node, copy_net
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


def scramble(Searcher searcher not None, Point point not None):
    """The same topology, fitted from random parameters."""
    cdef Node* node
    cdef int index
    searcher.load(point)
    with nogil:
        for index in range(searcher.current.size):
            node = &searcher.current.nodes[index]
            node.apart[0] = uniform(&searcher.random)
            node.apart[1] = uniform(&searcher.random)
            node.gamma = uniform(&searcher.random)
        searcher.refit(searcher.trials.limits.tolerance, 2 * REFIT_ROUNDS)
    return point_of(&searcher.current)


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
                batch[index].rival = net.score + temperature * log(uniform(&searcher.random))
            winner = searcher.trials.run(net, count, False)
            if winner < count:
                searcher.accept(&batch[winner].net)
            made += min(winner + 1, count)
    return point_of(net)
