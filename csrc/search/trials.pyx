"""Fitting candidate networks, on one thread or several."""

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)

from phylonet_py._core.network.moves cimport DELETE
from phylonet_py._core.network.net cimport NONE, Node, children_first, copy_net, gamma_of, is_edge

from threading import Thread

from phylonet_py.tuning import TUNING

cdef double CLOSED_GAMMA = TUNING.closed_gamma


cdef PyThread_type_lock new_lock(bint held) except NULL:
    cdef PyThread_type_lock lock = PyThread_allocate_lock()
    if lock == NULL:
        raise MemoryError()
    if held:
        PyThread_acquire_lock(lock, WAIT_LOCK)
    return lock


cdef class Worker:
    def __cinit__(self, Criterion criterion not None, size_t capacity):
        self.criterion = criterion
        self.mover = Mover(capacity)
        self.spare.nodes = <Node*> self.mover.arena.take(capacity * sizeof(Node))
        self.start = new_lock(True)
        self.done = new_lock(True)

    def __dealloc__(self):
        if self.start != NULL:
            PyThread_free_lock(self.start)
        if self.done != NULL:
            PyThread_free_lock(self.done)


cdef class Trials:
    def __cinit__(
        self, Criterion criterion not None, size_t capacity, BestSeen best_seen, int threads
    ):
        cdef Worker worker
        cdef int index
        self.arena = Arena()
        self.visited = Visited()
        self.best_seen = best_seen
        self.queue = new_lock(False)
        self.batch = <Trial*> self.arena.take(BATCH * sizeof(Trial))
        for index in range(BATCH):
            self.batch[index].net.nodes = <Node*> self.arena.take(capacity * sizeof(Node))
        self.lead = Worker(criterion, capacity)
        self.lead.mover.rules = &self.rules
        self.helpers = [Worker(criterion.twin(), capacity) for _ in range(min(threads, BATCH) - 1)]
        self.helper_at = <PyObject**> self.arena.take(BATCH * sizeof(PyObject*))
        self.threads = []
        for worker in self.helpers:
            worker.mover.rules = &self.rules
            thread = Thread(target=self._serve, args=(worker,), daemon=True)
            thread.start()
            self.threads.append(thread)
            self.helper_at[self.helper_count] = <PyObject*> worker
            self.helper_count += 1

    def __dealloc__(self):
        if self.queue != NULL:
            PyThread_free_lock(self.queue)

    def close(self):
        """Ends the helper threads."""
        cdef int index
        self.closing = True
        for index in range(self.helper_count):
            PyThread_release_lock((<Worker> self.helper_at[index]).start)
        self.helper_count = 0
        for thread in self.threads:
            thread.join()

    def _serve(self, Worker worker not None):
        while not self.closing:
            try:
                with nogil:
                    PyThread_acquire_lock(worker.start, WAIT_LOCK)
                    while not self.closing:
                        work(self, worker)
                        PyThread_release_lock(worker.done)
                        PyThread_acquire_lock(worker.start, WAIT_LOCK)
            except Exception as failure:
                worker.failure = failure
                PyThread_release_lock(worker.done)

    cdef int run(self, const Net* base, int count, bint all) except -1 nogil:
        cdef Trial* trial
        cdef double ceiling
        cdef int index, winner = count
        self.lead.criterion.control.check()
        self.base, self.next, self.stop = base, 0, count
        self.stop_at_winner = not all
        if self.helper_count and count > 1:
            work_together(self)
        else:
            work(self, self.lead)
        for index in range(self.stop):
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

    cdef bint drop_stretcher(self, Net* net) noexcept nogil:
        return drop_stretcher(self, self.lead, net)

    cdef int record(self, const Net* net) except -1 nogil:
        children_first(net, self.lead.mover.order)
        cdef uint64_t fingerprint = self.lead.mover.fingerprint(net)
        self.visited.note(fingerprint, net.score)
        if self.lead.mover.allows(net):
            self.best_seen.offer(net, fingerprint)
        return 0


cdef int work_together(Trials trials) except -1 nogil:
    cdef int index
    for index in range(trials.helper_count):
        PyThread_release_lock((<Worker> trials.helper_at[index]).start)
    try:
        work(trials, trials.lead)
    finally:
        for index in range(trials.helper_count):
            PyThread_acquire_lock((<Worker> trials.helper_at[index]).done, WAIT_LOCK)
    for index in range(trials.helper_count):
        if (<Worker> trials.helper_at[index]).failure is not None:
            with gil:
                raise (<Worker> trials.helper_at[index]).failure
    return 0


cdef int work(Trials trials, Worker worker) except -1 nogil:
    cdef int index = BATCH
    cdef bint shared = trials.helper_count > 0
    cdef bint won = False
    while True:
        if shared:
            PyThread_acquire_lock(trials.queue, WAIT_LOCK)
        if won and trials.stop_at_winner:
            trials.stop = min(trials.stop, index + 1)
        index = trials.next if trials.next < trials.stop else BATCH
        trials.next += 1
        if shared:
            PyThread_release_lock(trials.queue)
        if index == BATCH:
            return 0
        won = attempt(trials, worker, &trials.batch[index])


cdef bint attempt(Trials trials, Worker worker, Trial* trial) except -1 nogil:
    cdef FitLimits limits = trials.limits
    trial.fitted = False
    copy_net(&trial.net, trials.base)
    if not worker.mover.apply(&trial.net, &trial.move) or not worker.mover.allows(&trial.net):
        return False
    trial.fingerprint = trial.outcome = worker.mover.fingerprint(&trial.net)
    if trials.stop_at_winner and trials.visited.ceiling(trial.fingerprint) <= trial.rival:
        return False
    limits.rival = trial.rival
    trial.abandoned = worker.criterion.fit(&trial.net, &limits)
    while not trial.abandoned and drop_stretcher(trials, worker, &trial.net):
        trial.outcome = worker.mover.fingerprint(&trial.net)
        trial.abandoned = worker.criterion.fit(&trial.net, &limits)
    trial.fitted = True
    return trial.net.score > trial.rival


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
