"""Climbing by short moves."""

from libc.math cimport INFINITY, exp

from phylonet_py._core.network.moves cimport HEAD, REVERSE, TAIL, Move
from phylonet_py._core.network.net cimport NONE, Net, copy_net, is_hybrid, tail_of
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.support.rng cimport below
from phylonet_py._core.search.prospects cimport ALL, LIKELY, PLAUSIBLE, UNLIKELY, Moves, Target
from phylonet_py._core.search.searcher cimport Searcher
from phylonet_py._core.search.trials cimport BATCH, Trial

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds
cdef double WINNER_TOLERANCE = TUNING.winner_tolerance
cdef double SHORT_EDGE = TUNING.short_edge
cdef double LONG_EDGE = TUNING.long_edge
cdef double PLATEAU_APART = exp(-TUNING.plateau_edge)
cdef double PLATEAU_LOSS = TUNING.plateau_loss
cdef int NEAR_RETICULATION = TUNING.near_reticulation
cdef double STEP_OF_DEFICIT = TUNING.step_of_deficit
cdef double HOPELESS_LOSS = TUNING.hopeless_loss

cdef enum:
    MOST_TARGETS = 32  # at most 30 edges lie within three nodes


def climb(
    Searcher searcher not None,
    Point point not None,
    int radius=1,
    bint everywhere=False,
    bint new_paths=False,
):
    """Takes improving short moves, the likely ones first; the unlikely ones at `radius` 2.

    Only the surroundings of recent changes are tried, unless `everywhere`. With `new_paths` the
    climb stops where it joins an earlier one, whose end is known.
    """
    searcher.load(point)
    cdef Net* net = &searcher.current
    cdef int node
    with nogil:
        for node in range(net.size if everywhere else 0):
            net.nodes[node].settled = 0
        ascend(searcher, PLAUSIBLE if radius < 2 else ALL if everywhere else UNLIKELY, new_paths)
    return point_of(net)


def cross_plateaus(Searcher searcher not None, Point point not None):
    """Climbs on from each neighbour that lies beyond a short edge and loses little."""
    cdef Point best = point_of(&point.net)
    cdef Net* net = &searcher.current
    cdef Trial* trial = &searcher.trials.batch[0]
    cdef int edge, side, upper, sibling
    if not searcher.fits_lengths or not searcher.trials.rules.weights[<int> TAIL]:
        return point
    searcher.load(point)
    with nogil:
        for edge in range(2 * net.leaves, 2 * net.size, 2):
            for side in range(2):
                upper = tail_of(net, edge)
                if upper == NONE or is_hybrid(net, edge >> 1) or is_hybrid(net, upper):
                    break
                if net.nodes[edge >> 1].apart[0] < PLATEAU_APART:
                    break
                sibling = net.nodes[upper].below[0] + net.nodes[upper].below[1] - edge
                trial.move = Move(TAIL, sibling, net.nodes[edge >> 1].below[side], NONE)
                trial.rival, trial.passed = net.score - PLATEAU_LOSS * searcher.unit, 0
                if searcher.trials.run(net, 1, False):
                    continue
                # The way back is barred.
                searcher.trials.visited.note(searcher.fingerprint(), -INFINITY)
                searcher.accept(&trial.net)
                searcher.refit(WINNER_TOLERANCE * searcher.trials.limits.tolerance, REFIT_ROUNDS)
                ascend(searcher, PLAUSIBLE, True)
                searcher.trials.record(&best.net)
                if net.size == best.net.size and net.score > best.net.score + searcher.least_step:
                    copy_net(&best.net, net)
                searcher.accept(&best.net)
    return best


cdef int ascend(Searcher searcher, Moves last, bint new_paths) except -1 nogil:
    cdef int node = below(&searcher.random, searcher.current.size)
    while not (searcher.mark_climbed() and new_paths):
        searcher.prospects.describe(&searcher.current, searcher.mover.order)
        if improve(searcher, &node, LIKELY) or improve(searcher, &node, PLAUSIBLE):
            continue
        if last == PLAUSIBLE or not improve(searcher, &node, last):
            break
    return 0


cdef bint improve(Searcher searcher, int* node, Moves moves) except -1 nogil:
    """Goes round the unsettled nodes from `node` on, until a move is taken."""
    cdef Net* net = &searcher.current
    cdef int next = node[0]
    searcher.passed, searcher.trials.settled = 0, moves
    for _ in range(net.size):
        next = (next + 1) % net.size
        if next >= net.leaves and net.nodes[next].settled < moves:
            searcher.trials.passed[searcher.passed] = next
            if propose_at(searcher, next, moves):
                break
            searcher.passed += 1
    else:
        if not flush(searcher):
            for next in range(net.leaves, net.size):
                net.nodes[next].settled = max(net.nodes[next].settled, <int> moves)
            return False
    node[0] = searcher.trials.passed[searcher.passed]
    return True


cdef bint propose_at(Searcher searcher, int node, Moves moves) except -1 nogil:
    cdef const Net* net = &searcher.current
    cdef const double* weights = searcher.trials.rules.weights
    cdef bint hybrid = is_hybrid(net, node)
    cdef int side, edge, index, count, radius
    cdef Target[MOST_TARGETS] targets
    cdef Move move
    for side in range(2):
        edge = 2 * node + side if hybrid else net.nodes[node].below[side]
        if net.nodes[edge >> 1].backbone[edge & 1]:
            continue
        if hybrid and moves == LIKELY and weights[<int> REVERSE]:
            if propose(searcher, Move(REVERSE, edge, NONE, NONE)):
                return True
        if not weights[<int> (HEAD if hybrid else TAIL)] or (hybrid and moves == LIKELY):
            continue
        radius = 1 if moves == LIKELY else 1 + (moves >= UNLIKELY) + is_hybrid(net, edge >> 1)
        count = searcher.mover.edges_near(net, node, edge, radius)
        searcher.prospects.measure(net, node, searcher.mover.near, count, targets)
        # The first two are the edges that the end already lies between.
        for index in range(2, count):
            move = Move(HEAD, edge, NONE, targets[index].edge)
            if not hybrid:
                move = Move(TAIL, edge, targets[index].edge, NONE)
            if is_among(searcher, &move, &targets[index], moves) and propose(searcher, move):
                return True
    return False


cdef bint is_among(
    Searcher searcher, const Move* move, const Target* target, Moves moves
) noexcept nogil:
    """Whether the move is one of these, and not of likelier ones."""
    cdef const Net* net = &searcher.current
    cdef double length = target.length if searcher.fits_lengths else 0
    cdef bint reticulate = is_hybrid(net, move.edge >> 1)
    if move.kind == TAIL and target.nodes == 1 and length <= SHORT_EDGE:
        return moves == LIKELY
    if moves == LIKELY:
        return False
    if searcher.prospects.loss(net, move) > HOPELESS_LOSS * searcher.unit:
        if moves != ALL:
            return False
    elif target.nodes <= 1 + reticulate and length <= LONG_EDGE:
        return moves == PLAUSIBLE
    if target.nodes > 1 and not reticulate and length > SHORT_EDGE:
        if searcher.prospects.from_reticulation[tail_of(net, move.edge)] > NEAR_RETICULATION:
            return False
    return moves >= UNLIKELY


cdef inline double coarseness(Searcher searcher) noexcept nogil:
    """Far below the stage's best network, small gains are not worth a step."""
    cdef double step = STEP_OF_DEFICIT * (searcher.summit - searcher.current.score)
    return step / searcher.least_step if step > searcher.least_step > 0 else 1


cdef bint propose(Searcher searcher, Move move) except -1 nogil:
    """Queues a move. True if that filled the batch and some move in it was taken."""
    cdef Trial* trial = &searcher.trials.batch[searcher.pending]
    trial.move, trial.passed = move, searcher.passed
    trial.rival = searcher.current.score + searcher.least_step * coarseness(searcher)
    searcher.pending += 1
    return searcher.pending == BATCH and flush(searcher)


cdef bint flush(Searcher searcher) except -1 nogil:
    """True if a queued move was taken. `searcher.passed` then goes back to its node."""
    cdef int count = searcher.pending
    searcher.pending = 0
    cdef int winner = searcher.trials.run(&searcher.current, count, False)
    cdef Trial* trial
    cdef int index
    for index in range(min(winner + 1, count)):
        trial = &searcher.trials.batch[index]
        if trial.fitted:
            searcher.prospects.note(
                &searcher.current, &trial.move, searcher.current.score - trial.net.score
            )
    if winner == count:
        return False
    searcher.passed = searcher.trials.batch[winner].passed
    searcher.accept(&searcher.trials.batch[winner].net)
    cdef double tolerance = WINNER_TOLERANCE * searcher.trials.limits.tolerance
    tolerance *= coarseness(searcher)
    searcher.refit(tolerance, REFIT_ROUNDS)
    while searcher.trials.drop_stretcher(&searcher.current):
        searcher.criterion.focus(&searcher.current)
        searcher.refit(tolerance, REFIT_ROUNDS)
    return True
