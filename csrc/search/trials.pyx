"""Fitting candidate networks, on one thread or several."""

from libc.math cimport INFINITY

from phylonet_py._core.network.moves cimport DELETE
from phylonet_py._core.network.net cimport NONE, Node, children_first, copy_net, gamma_of, is_edge

from phylonet_py.tuning import TUNING

cdef double CLOSED_GAMMA = TUNING.closed_gamma


cdef class Worker:
    def __cinit__(self, Criterion criterion not None, Criterion guide not None, size_t capacity):
        self.criterion, self.guide = criterion, guide
        self.mover = Mover(capacity)
        self.spare.nodes = <Node*> self.mover.arena.take(capacity * sizeof(Node))

    def twin(self, size_t capacity):
        criterion = self.criterion.twin()
        guide = criterion if self.guide is self.criterion else self.guide.twin()
        return Worker(criterion, guide, capacity)


cdef class Trials(Work):
    def __cinit__(self, Worker lead not None, size_t capacity, BestSeen best_seen, int threads):
        cdef Worker worker
        cdef int index
        self.arena = Arena()
        self.visited = Visited()
        self.best_seen = best_seen
        self.passed = <int*> self.arena.take(capacity * sizeof(int))
        self.batch = <Trial*> self.arena.take(BATCH * sizeof(Trial))
        for index in range(BATCH):
            self.batch[index].net.nodes = <Node*> self.arena.take(capacity * sizeof(Node))
        self.lead = lead
        self.workers = [lead, *[lead.twin(capacity) for _ in range(min(threads, BATCH) - 1)]]
        self.worker_at = <PyObject**> self.arena.take(BATCH * sizeof(PyObject*))
        for index, worker in enumerate(self.workers):
            worker.mover.rules = &self.rules
            self.worker_at[index] = <PyObject*> worker
        self.team = Team(len(self.workers))

    cdef int run(self, const Net* base, int count, bint all) except -1 nogil:
        cdef Trial* trial
        cdef double ceiling
        cdef int index, winner = count
        self.lead.criterion.control.check()
        self.base, self.stop_at_winner = base, not all
        for index in range(self.team.share(self, count)):
            trial = &self.batch[index]
            if not trial.fitted:
                continue
            self.lead.criterion.control.count_step()
            ceiling = trial.rival if trial.abandoned else trial.net.score
            self.visited.note(trial.fingerprint, ceiling)
            self.best_seen.offer(&trial.net, trial.outcome)
            if winner == count and trial.net.score > trial.rival:
                winner = index
        return winner

    cdef int begin(self, int member, int item) except -1 nogil:
        cdef Trial* trial = &self.batch[item]
        cdef int index
        copy_net(&trial.net, self.base)
        for index in range(trial.passed):
            trial.net.nodes[self.passed[index]].settled = self.settled
        trial.fitted = make_move(<Worker> self.worker_at[member], trial)
        if trial.fitted and self.stop_at_winner:
            trial.fitted = not is_known_to_lose(self, item)
        trial.limits = FitLimits(trial.rival, self.limits.tolerance, self.limits.rounds)
        return trial.fitted

    cdef int finish(self, int member, int item) except -1 nogil:
        fit_trial(self, <Worker> self.worker_at[member], &self.batch[item])
        return self.stop_at_winner and self.batch[item].net.score > self.batch[item].rival

    cdef void drop(self, int item) noexcept nogil:
        self.batch[item].limits.rival = INFINITY

    cdef bint drop_stretcher(self, Net* net) noexcept nogil:
        return drop_stretcher(self, self.lead, net)

    cdef int record(self, const Net* net) except -1 nogil:
        children_first(net, self.lead.mover.order)
        cdef uint64_t fingerprint = self.lead.mover.fingerprint(net)
        self.visited.note(fingerprint, net.score)
        if self.lead.mover.allows(net):
            self.best_seen.offer(net, fingerprint)
        return 0


cdef bint make_move(Worker worker, Trial* trial) noexcept nogil:
    if not worker.mover.apply(&trial.net, &trial.move) or not worker.mover.allows(&trial.net):
        return False
    trial.fingerprint = trial.outcome = worker.mover.fingerprint(&trial.net)
    return True


cdef bint is_known_to_lose(Trials trials, int item) noexcept nogil:
    """A trial counts only if all before it lose, and two moves often make one network."""
    cdef const Trial* trial = &trials.batch[item]
    cdef const Trial* earlier
    for item in range(item):
        earlier = &trials.batch[item]
        if earlier.fitted and earlier.fingerprint == trial.fingerprint:
            if earlier.rival <= trial.rival:
                return True
    return trials.visited.ceiling(trial.fingerprint) <= trial.rival


cdef int fit_trial(Trials trials, Worker worker, Trial* trial) except -1 nogil:
    trial.abandoned = worker.criterion.fit(&trial.net, &trial.limits)
    while not trial.abandoned and drop_stretcher(trials, worker, &trial.net):
        trial.outcome = worker.mover.fingerprint(&trial.net)
        trial.abandoned = worker.criterion.fit(&trial.net, &trial.limits)
    return 0


cdef bint drop_stretcher(Trials trials, Worker worker, Net* net) noexcept nogil:
    cdef Net* reduced = &worker.spare
    cdef Move move = Move(DELETE, NONE, NONE, NONE)
    cdef int edge, other
    for edge in range(2 * net.leaves, 2 * net.size if trials.rules.weights[<int> DELETE] else 0):
        if not is_edge(net, edge) or gamma_of(net, edge) >= CLOSED_GAMMA:
            continue
        copy_net(reduced, net)
        move.edge = edge
        if not worker.mover.apply(reduced, &move) or not worker.mover.allows(reduced):
            continue
        for other in range(2 * reduced.size):
            if not is_edge(reduced, other):
                continue
            if reduced.nodes[other >> 1].apart[other & 1] < 0.999 * trials.least_apart:
                copy_net(net, reduced)
                return True
    return False
