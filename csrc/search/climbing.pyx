"""The greedy steps of a search: short moves, the best new edges, and removals."""

from libc.math cimport INFINITY, exp
from libc.string cimport memset

from phylonet_py._core.fitting.criterion cimport FitLimits
from phylonet_py._core.network.moves cimport ADD, DELETE, HEAD, REVERSE, TAIL, Move
from phylonet_py._core.network.net cimport NONE, Net, copy_net, is_edge, is_hybrid, reticulations
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.support.rng cimport below, uniform
from phylonet_py._core.search.searcher cimport Searcher
from phylonet_py._core.search.trials cimport BATCH, Trial

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds
cdef double WINNER_TOLERANCE = TUNING.winner_tolerance
cdef int ADDITIONS_AT_ONCE = TUNING.additions_at_once

cdef enum:
    MOST_TARGETS = 256  # the nearest ones; a radius of 6 has fewer


def climb(
    Searcher searcher not None,
    Point point not None,
    int radius,
    bint everywhere=False,
    bint new_paths=False,
):
    """Takes improving moves of up to `radius` nodes, one more for a reticulation edge's ends.

    Only the surroundings of recent changes are tried, unless `everywhere`. With `new_paths` the
    climb stops where it joins an earlier one, whose end is known.
    """
    searcher.load(point)
    cdef Net* net = &searcher.current
    cdef int node, quiet = 0
    with nogil:
        for node in range(net.size if everywhere else 0):
            net.nodes[node].settled = 0
        node = below(&searcher.random, net.size)
        while quiet < net.size:
            if quiet == 0 and searcher.mark_climbed() and new_paths:
                break
            node = (node + 1) % net.size
            quiet += 1
            if node >= net.leaves and net.nodes[node].settled < radius:
                if improve_at(searcher, node, radius):
                    quiet = 0
                else:
                    net.nodes[node].settled = radius
    return point_of(net)


cdef bint improve_at(Searcher searcher, int node, int radius) except -1 nogil:
    cdef const Net* net = &searcher.current
    cdef const double* weights = searcher.trials.rules.weights
    cdef bint hybrid = is_hybrid(net, node)
    cdef int side, edge, index, target, count
    cdef int[MOST_TARGETS] targets
    for side in range(2):
        edge = 2 * node + side if hybrid else net.nodes[node].below[side]
        if net.nodes[edge >> 1].backbone[edge & 1]:
            continue
        if hybrid and weights[<int> REVERSE] and propose(searcher, Move(REVERSE, edge, NONE, NONE)):
            return True
        if not weights[<int> (HEAD if hybrid else TAIL)]:
            continue
        count = searcher.mover.edges_near(net, node, edge, radius + is_hybrid(net, edge >> 1))
        count = min(count, MOST_TARGETS)
        for index in range(count):
            targets[index] = searcher.mover.near[index]
        # The first two are the edges that the end already lies between.
        for index in range(2, count):
            target = targets[index]
            if propose(
                searcher,
                Move(HEAD, edge, NONE, target) if hybrid else Move(TAIL, edge, target, NONE),
            ):
                return True
    return flush(searcher)


cdef bint propose(Searcher searcher, Move move) except -1 nogil:
    """Queues a move. True if that filled the batch and some move in it was taken."""
    cdef Trial* trial = &searcher.trials.batch[searcher.pending]
    trial.move = move
    trial.rival = searcher.current.score + searcher.least_step
    searcher.pending += 1
    return searcher.pending == BATCH and flush(searcher)


cdef bint flush(Searcher searcher) except -1 nogil:
    cdef int count = searcher.pending
    searcher.pending = 0
    cdef int winner = searcher.trials.run(&searcher.current, count, False)
    if winner == count:
        return False
    searcher.accept(&searcher.trials.batch[winner].net)
    searcher.refit(WINNER_TOLERANCE * searcher.trials.limits.tolerance, REFIT_ROUNDS)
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
    cdef int left, index, count
    cdef int quota = TUNING.donors_per_recipient + shortlist // TUNING.shortlist_per_donor
    cdef double rival
    cdef Trial* batch = searcher.trials.batch
    searcher.load(point)
    if reticulations(&point.net) >= searcher.trials.rules.max_reticulations or wanted < 1:
        return []
    with nogil:
        left = rank_additions(searcher, blur)
    best = []
    while shortlist > 0 and left:
        rival = best[wanted - 1].score if len(best) == wanted else point.net.score
        with nogil:
            count = next_additions(searcher, &left, min(shortlist, ADDITIONS_AT_ONCE), quota, rival)
            searcher.trials.run(&searcher.current, count, True)
        shortlist -= count
        for index in range(count):
            if batch[index].fitted and batch[index].net.size > point.net.size:
                best.append(point_of(&batch[index].net))
        best = sorted(best, key=lambda found: -found.score)[:wanted]
    return best


cdef int rank_additions(Searcher searcher, double blur) except -1 nogil:
    """Heaps every pair of edges by its estimated gain, and counts them."""
    cdef const Net* net = &searcher.current
    cdef size_t edges = 2 * net.size
    cdef double tolerance = searcher.tolerance * searcher.weight_scale
    cdef FitLimits limits = FitLimits(-INFINITY, tolerance, REFIT_ROUNDS)
    cdef int pair, count = 0
    searcher.arena.reserve(&searcher.gains, edges * edges * sizeof(double))
    searcher.arena.reserve(&searcher.heap, (edges + 1) * edges * sizeof(int))
    memset(searcher.gains, 0, edges * edges * sizeof(double))
    memset(searcher.heap, 0, edges * sizeof(int))
    copy_net(&searcher.spare, net)
    if searcher.guide is not searcher.criterion:
        searcher.guide.focus(&searcher.spare)
        searcher.guide.fit(&searcher.spare, &limits)
    searcher.guide.screen(&searcher.spare, searcher.gains)
    cdef int* heap = searcher.heap + edges
    cdef size_t donor, recipient
    for donor in range(edges):
        for recipient in range(edges if is_edge(net, donor) else 0):
            if is_edge(net, recipient):
                heap[count] = donor * edges + recipient
                if blur:
                    searcher.gains[heap[count]] *= exp(blur * uniform(&searcher.random))
                count += 1
    for pair in range(count // 2 - 1, -1, -1):
        sift_down(heap, count, pair, searcher.gains)
    return count


cdef int next_additions(
    Searcher searcher, int* left, int most, int quota, double rival
) noexcept nogil:
    """Fills the batch with the next possible edges from the heap, `quota` at most per recipient."""
    cdef int edges = 2 * searcher.current.size
    cdef int* donors_tried = searcher.heap
    cdef int* heap = searcher.heap + edges
    cdef int count = 0
    cdef Move move
    while count < most and left[0]:
        move = Move(ADD, NONE, heap[0] // edges, heap[0] % edges)
        left[0] -= 1
        heap[0] = heap[left[0]]
        sift_down(heap, left[0], 0, searcher.gains)
        if donors_tried[move.recipient] >= quota:
            continue
        copy_net(&searcher.spare, &searcher.current)
        if searcher.mover.apply(&searcher.spare, &move) and searcher.mover.allows(&searcher.spare):
            donors_tried[move.recipient] += 1
            searcher.trials.batch[count].move = move
            searcher.trials.batch[count].rival = rival
            count += 1
    return count


cdef void sift_down(int* heap, int count, int place, const double* gains) noexcept nogil:
    cdef int child = 2 * place + 1
    while child < count:
        if child + 1 < count and gains[heap[child + 1]] > gains[heap[child]]:
            child += 1
        if not gains[heap[child]] > gains[heap[place]]:
            return
        heap[place], heap[child] = heap[child], heap[place]
        place, child = child, 2 * child + 1
