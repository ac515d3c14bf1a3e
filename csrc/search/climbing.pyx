"""The greedy steps of a search: short moves, the best new edges, and removals."""

from libc.math cimport INFINITY, exp

from phylonet_py._core.fitting.criterion cimport FitLimits
from phylonet_py._core.network.moves cimport ADD, DELETE, HEAD, REVERSE, TAIL, Kind, Move
from phylonet_py._core.network.net cimport (
    NONE,
    Net,
    copy_net,
    is_edge,
    is_hybrid,
    reticulations,
    tail_of,
)
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.support.rng cimport below, uniform
from phylonet_py._core.search.prospects cimport ALL, LIKELY, PLAUSIBLE, UNLIKELY, Moves, Target
from phylonet_py._core.search.searcher cimport Offer, Searcher
from phylonet_py._core.search.trials cimport BATCH, Trial

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds
cdef double WINNER_TOLERANCE = TUNING.winner_tolerance
cdef int ADDITIONS_AT_ONCE = TUNING.additions_at_once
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
                trial.rival = net.score - PLATEAU_LOSS * searcher.unit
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
    for _ in range(net.size):
        node[0] = (node[0] + 1) % net.size
        if node[0] >= net.leaves and net.nodes[node[0]].settled < moves:
            if propose_at(searcher, node[0], moves) or flush(searcher):
                return True
            net.nodes[node[0]].settled = moves
    return False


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
    trial.move = move
    trial.rival = searcher.current.score + searcher.least_step * coarseness(searcher)
    searcher.pending += 1
    return searcher.pending == BATCH and flush(searcher)


cdef bint flush(Searcher searcher) except -1 nogil:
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
    searcher.accept(&searcher.trials.batch[winner].net)
    cdef double tolerance = WINNER_TOLERANCE * searcher.trials.limits.tolerance
    tolerance *= coarseness(searcher)
    searcher.refit(tolerance, REFIT_ROUNDS)
    while searcher.trials.drop_stretcher(&searcher.current):
        searcher.criterion.focus(&searcher.current)
        searcher.refit(tolerance, REFIT_ROUNDS)
    return True


def removals(Searcher searcher not None, Point point not None, double rival=-INFINITY):
    """The fitted networks left by deleting one reticulation edge, with whether each is allowed.

    One that cannot reach `rival` is only roughly fitted.
    """
    cdef Net* net = &searcher.spare
    cdef FitLimits limits = searcher.trials.limits
    cdef Move move
    cdef int edge
    searcher.load(point)
    limits.rival = rival
    limits.rounds = max(limits.rounds, REFIT_ROUNDS)
    found = []
    for edge in range(2 * point.net.leaves, 2 * point.net.size):
        move = Move(DELETE, edge, NONE, NONE)
        if is_hybrid(&point.net, edge >> 1):
            copy_net(net, &point.net)
            if searcher.mover.apply(net, &move):
                allowed = searcher.mover.allows(net)
                with nogil:
                    searcher.criterion.fit(net, &limits)
                found.append((point_of(net), allowed))
    return found


def additions(
    Searcher searcher not None, Point point not None, int shortlist, int wanted, double blur=0
):
    """Fits the most promising new reticulation edges, and gives the `wanted` best, best first.

    Each estimate of promise is multiplied by a random factor of up to exp(blur).
    """
    if reticulations(&point.net) >= searcher.trials.rules.max_reticulations:
        return []
    return best_screened(searcher, point, ADD, shortlist, wanted, blur)


def regrafts(Searcher searcher not None, Point point not None, int shortlist, int wanted):
    """As `additions`, but each recipient moves to its donor altogether."""
    return best_screened(searcher, point, TAIL, shortlist, wanted, 0)


cdef list best_screened(
    Searcher searcher, Point point, Kind kind, int shortlist, int wanted, double blur
):
    cdef int index, count = 1
    cdef int quota = TUNING.donors_per_recipient + shortlist // TUNING.shortlist_per_donor
    cdef double rival
    cdef Trial* batch = searcher.trials.batch
    searcher.load(point)
    if wanted < 1:
        return []
    with nogil:
        rank_additions(searcher, blur)
    best = []
    while shortlist > 0 and count:
        rival = point.net.score if kind == ADD else -INFINITY
        rival = best[wanted - 1].score if len(best) == wanted else rival
        with nogil:
            count = min(shortlist, ADDITIONS_AT_ONCE)
            count = next_moves(searcher, kind, count, quota, rival)
            searcher.trials.run(&searcher.current, count, True)
        shortlist -= count
        for index in range(count):
            if batch[index].fitted and batch[index].net.size >= point.net.size + (kind == ADD):
                best.append(point_of(&batch[index].net))
        best = sorted(best, key=lambda found: -found.score)[:wanted]
    return best


cdef int rank_additions(Searcher searcher, double blur) except -1 nogil:
    """Estimates the gain of every pair of edges, and offers each recipient its best donor."""
    cdef const Net* net = &searcher.current
    cdef size_t donor, recipient, edges = 2 * net.size
    cdef double tolerance = searcher.tolerance * searcher.weight_scale
    cdef FitLimits limits = FitLimits(-INFINITY, tolerance, REFIT_ROUNDS)
    cdef double* gains
    searcher.arena.reserve(&searcher.gains, edges * edges * sizeof(double))
    searcher.arena.reserve(&searcher.offers, edges * sizeof(Offer))
    copy_net(&searcher.spare, net)
    if searcher.guide is not searcher.criterion:
        searcher.guide.focus(&searcher.spare)
        searcher.guide.fit(&searcher.spare, &limits)
    searcher.guide.screen(&searcher.spare, searcher.gains)
    cdef Offer* offers = searcher.offers
    for recipient in range(edges):
        offers[recipient] = Offer(-INFINITY if is_edge(net, recipient) else INFINITY, NONE, 0)
    for donor in range(edges):
        gains = searcher.gains + donor * edges
        for recipient in range(edges if is_edge(net, donor) else 0):
            if blur and is_edge(net, recipient) and gains[recipient] > 0:
                gains[recipient] *= exp(blur * uniform(&searcher.random))
            if gains[recipient] > offers[recipient].gain:
                offers[recipient].gain, offers[recipient].donor = gains[recipient], donor
    return 0


cdef int next_moves(Searcher searcher, Kind kind, int most, int quota, double rival) noexcept nogil:
    """Fills the batch with the next best possible edges, `quota` at most per recipient."""
    cdef int recipient, donor, count = 0
    cdef Move move
    while count < most:
        recipient = best_recipient(searcher, quota)
        if recipient == NONE:
            break
        donor = take_donor(searcher, recipient)
        move = Move(ADD, NONE, donor, recipient)
        if kind == TAIL:
            move = Move(TAIL, recipient, donor, NONE)
        copy_net(&searcher.spare, &searcher.current)
        if searcher.mover.apply(&searcher.spare, &move) and searcher.mover.allows(&searcher.spare):
            searcher.offers[recipient].tried += 1
            searcher.trials.batch[count].move = move
            searcher.trials.batch[count].rival = rival
            count += 1
    return count


cdef int best_recipient(Searcher searcher, int quota) noexcept nogil:
    cdef const Offer* offer
    cdef double most = -INFINITY
    cdef int recipient, best = NONE
    for recipient in range(2 * searcher.current.size):
        offer = &searcher.offers[recipient]
        if offer.gain > most and offer.donor != NONE and offer.tried < quota:
            most, best = offer.gain, recipient
    return best


cdef int take_donor(Searcher searcher, int recipient) noexcept nogil:
    """The one on offer, which the next best replaces."""
    cdef size_t donor, edges = 2 * searcher.current.size
    cdef double* gains = searcher.gains + recipient
    cdef Offer* offer = &searcher.offers[recipient]
    cdef int taken = offer.donor
    gains[taken * edges], offer.gain, offer.donor = -INFINITY, -INFINITY, NONE
    for donor in range(edges):
        if is_edge(&searcher.current, donor) and gains[donor * edges] > offer.gain:
            offer.gain, offer.donor = gains[donor * edges], donor
    return taken
