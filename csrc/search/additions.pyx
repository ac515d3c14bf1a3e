"""The new edges that screening favours, fitted."""

from cpython.ref cimport PyObject
from libc.math cimport INFINITY, exp
from libc.stdint cimport uint64_t

from phylonet_py._core.fitting.criterion cimport FitLimits
from phylonet_py._core.network.moves cimport ADD, TAIL, Kind, Move
from phylonet_py._core.network.net cimport NONE, Net, copy_net, is_edge, reticulations
from phylonet_py._core.network.point cimport Point, point_of
from phylonet_py._core.search.searcher cimport Searcher
from phylonet_py._core.search.trials cimport BATCH, Trial, Worker
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.rng cimport next_word, uniform
from phylonet_py._core.support.team cimport Work

from phylonet_py.tuning import TUNING

cdef int REFIT_ROUNDS = TUNING.refit_rounds
cdef int ADDITIONS_AT_ONCE = TUNING.additions_at_once


cdef struct Offer:
    # The best donor that a recipient has left, or NONE.
    double gain
    int donor
    int tried


cdef class Screening:
    """The estimated gain of each pair of edges of one point, to be taken best first."""

    cdef Arena arena
    cdef Point point  # None unless the gains are whole
    cdef size_t edges
    cdef double* gains
    cdef Offer* offers

    def __cinit__(self):
        self.arena = Arena()

    cdef int estimate(self, Worker worker, double tolerance) except -1 nogil:
        cdef FitLimits limits = FitLimits(-INFINITY, tolerance, REFIT_ROUNDS)
        self.edges = 2 * self.point.net.size
        self.arena.reserve(&self.gains, self.edges * self.edges * sizeof(double))
        self.arena.reserve(&self.offers, self.edges * sizeof(Offer))
        copy_net(&worker.spare, &self.point.net)
        if worker.guide is not worker.criterion:
            worker.guide.fit(&worker.spare, &limits)
        return worker.guide.screen(&worker.spare, self.gains)

    cdef void make_offers(self, double blur, uint64_t random) noexcept nogil:
        cdef const Net* net = &self.point.net
        cdef Offer* offers = self.offers
        cdef double* gains
        cdef size_t donor, recipient
        for recipient in range(self.edges):
            offers[recipient] = Offer(-INFINITY if is_edge(net, recipient) else INFINITY, NONE, 0)
        for donor in range(self.edges):
            gains = self.gains + donor * self.edges
            for recipient in range(self.edges if is_edge(net, donor) else 0):
                if blur and is_edge(net, recipient) and gains[recipient] > 0:
                    gains[recipient] *= exp(blur * uniform(&random))
                if gains[recipient] > offers[recipient].gain:
                    offers[recipient].gain, offers[recipient].donor = gains[recipient], donor

    cdef int best_recipient(self, int quota) noexcept nogil:
        cdef const Offer* offer
        cdef double most = -INFINITY
        cdef int recipient, best = NONE
        for recipient in range(<int> self.edges):
            offer = &self.offers[recipient]
            if offer.gain > most and offer.donor != NONE and offer.tried < quota:
                most, best = offer.gain, recipient
        return best

    cdef int take_donor(self, const Net* net, int recipient) noexcept nogil:
        """The one on offer, which the next best replaces."""
        cdef double* gains = self.gains + recipient
        cdef Offer* offer = &self.offers[recipient]
        cdef int taken = offer.donor
        cdef size_t donor
        gains[taken * self.edges], offer.gain, offer.donor = -INFINITY, -INFINITY, NONE
        for donor in range(self.edges):
            if is_edge(net, donor) and gains[donor * self.edges] > offer.gain:
                offer.gain, offer.donor = gains[donor * self.edges], donor
        return taken


cdef class Estimates(Work):
    """Fills the first few of a searcher's screenings."""

    cdef Searcher searcher
    cdef PyObject* screenings[BATCH]
    cdef double blur
    cdef uint64_t seed

    cdef int finish(self, int member, int item) except -1 nogil:
        (<Screening> self.screenings[item]).estimate(
            <Worker> self.searcher.trials.worker_at[member],
            self.searcher.tolerance * self.searcher.weight_scale,
        )
        (<Screening> self.screenings[item]).make_offers(self.blur, self.seed)
        return 0


def additions(
    Searcher searcher not None,
    Point point not None,
    int shortlist,
    int wanted,
    double blur=0,
    following=(),
):
    """Fits the most promising new reticulation edges, and gives the `wanted` best, best first.

    Each estimate of promise is multiplied by a random factor of up to exp(blur). Spare threads
    screen the points that are `following`, for the next calls.
    """
    if reticulations(&point.net) >= searcher.trials.rules.max_reticulations or wanted < 1:
        return []
    screening = screening_of(searcher, [point, *following], blur)
    return best_screened(searcher, screening, ADD, shortlist, wanted)


def regrafts(Searcher searcher not None, Point point not None, int shortlist, int wanted):
    """As `additions`, but each recipient moves to its donor altogether."""
    return best_screened(searcher, screening_of(searcher, [point], 0), TAIL, shortlist, wanted)


cdef Screening screening_of(Searcher searcher, list points, double blur):
    """Of the first point, which becomes the current one."""
    cdef Screening screening
    cdef Estimates estimates = Estimates()
    cdef int index, count = 1 if blur else min(len(points), searcher.trials.team.size)
    for point in points[1:count]:
        searcher.check(point)
    searcher.load(points[0])
    for screening in searcher.screenings:
        if screening.point is points[0] and not blur:
            return screening
    searcher.screenings += [Screening() for _ in range(len(searcher.screenings), count)]
    for index in range(count):
        screening = searcher.screenings[index]
        screening.point, estimates.screenings[index] = points[index], <PyObject*> screening
    estimates.searcher, estimates.blur = searcher, blur
    estimates.seed = next_word(&searcher.random) if blur else 0
    try:
        with nogil:
            searcher.trials.lead.guide.focus(&searcher.current)
            searcher.trials.team.share(estimates, count)
    except BaseException:
        searcher.screenings = []
        raise
    return searcher.screenings[0]


cdef list best_screened(
    Searcher searcher, Screening screening, Kind kind, int shortlist, int wanted
):
    cdef const Net* net = &searcher.current
    cdef Trial* batch = searcher.trials.batch
    cdef int index, count = 1
    cdef int quota = TUNING.donors_per_recipient + shortlist // TUNING.shortlist_per_donor
    cdef double rival
    screening.point, best = None, []
    while shortlist > 0 and count:
        rival = net.score if kind == ADD else -INFINITY
        rival = best[wanted - 1].score if len(best) == wanted else rival
        with nogil:
            count = next_moves(searcher, screening, kind, min(shortlist, ADDITIONS_AT_ONCE), quota)
            for index in range(count):
                batch[index].rival, batch[index].passed = rival, 0
            searcher.trials.run(net, count, True)
        shortlist -= count
        for index in range(count):
            if batch[index].fitted and batch[index].net.size >= net.size + (kind == ADD):
                best.append(point_of(&batch[index].net))
        best = sorted(best, key=lambda found: -found.score)[:wanted]
    return best


cdef int next_moves(
    Searcher searcher, Screening screening, Kind kind, int most, int quota
) noexcept nogil:
    """Fills the batch with the next best possible edges, `quota` at most per recipient."""
    cdef int recipient, donor, count = 0
    cdef Move move
    while count < most:
        recipient = screening.best_recipient(quota)
        if recipient == NONE:
            break
        donor = screening.take_donor(&searcher.current, recipient)
        move = Move(ADD, NONE, donor, recipient)
        if kind == TAIL:
            move = Move(TAIL, recipient, donor, NONE)
        copy_net(&searcher.spare, &searcher.current)
        if searcher.mover.apply(&searcher.spare, &move) and searcher.mover.allows(&searcher.spare):
            screening.offers[recipient].tried += 1
            searcher.trials.batch[count].move = move
            count += 1
    return count
