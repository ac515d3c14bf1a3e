"""Sharing small items of work among threads, without the GIL."""

from cpython.pythread cimport (
    NOWAIT_LOCK,
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
)

from threading import Thread

cdef enum:
    # Waking a thread takes as long as a fit, so one first polls for about a third of a millisecond.
    POLLS = 1 << 15


cdef PyThread_type_lock new_lock(bint held) except NULL:
    cdef PyThread_type_lock lock = PyThread_allocate_lock()
    if lock == NULL:
        raise MemoryError()
    if held:
        PyThread_acquire_lock(lock, WAIT_LOCK)
    return lock


cdef void acquire(PyThread_type_lock lock) noexcept nogil:
    for _ in range(POLLS):
        if PyThread_acquire_lock(lock, NOWAIT_LOCK):
            return
    PyThread_acquire_lock(lock, WAIT_LOCK)


cdef class Work:
    cdef int begin(self, int member, int item) except -1 nogil:
        return 1

    cdef int finish(self, int member, int item) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef void drop(self, int item) noexcept nogil:
        pass


cdef class Helper:
    def __cinit__(self):
        self.start = new_lock(True)
        self.done = new_lock(True)

    def __dealloc__(self):
        if self.start != NULL:
            PyThread_free_lock(self.start)
        if self.done != NULL:
            PyThread_free_lock(self.done)


cdef class Team:
    def __cinit__(self, int size):
        cdef Helper helper
        self.arena = Arena()
        self.queue = new_lock(False)
        self.size, self.helpers = 1, []
        self.helper_at = <PyObject**> self.arena.take(max(size, 1) * sizeof(PyObject*))
        while self.size < size:
            helper = Helper()
            helper.thread = Thread(target=self._serve, args=(helper, self.size), daemon=True)
            helper.thread.start()
            self.helpers.append(helper)
            self.helper_at[self.size] = <PyObject*> helper
            self.size += 1

    def __dealloc__(self):
        if self.queue != NULL:
            PyThread_free_lock(self.queue)

    def close(self):
        """Ends the helpers' threads."""
        cdef Helper helper
        self.work, self.size = NULL, 1
        while self.helpers:
            helper = self.helpers.pop()
            PyThread_release_lock(helper.start)
            helper.thread.join()

    def _serve(self, Helper helper not None, int member):
        while True:
            try:
                with nogil:
                    acquire(helper.start)
                    while self.work != NULL:
                        take_items(self, <Work> self.work, member)
                        PyThread_release_lock(helper.done)
                        acquire(helper.start)
                return
            except Exception as failure:
                helper.failure = failure
                PyThread_release_lock(helper.done)

    cdef int share(self, Work work, int items) except -1 nogil:
        cdef int member, members = min(self.size, items)
        self.work, self.next, self.needed = <PyObject*> work, 0, items
        for member in range(1, members):
            PyThread_release_lock((<Helper> self.helper_at[member]).start)
        try:
            take_items(self, work, 0)
        finally:
            for member in range(1, members):
                # A helper that has not woken yet is not waited for.
                if not PyThread_acquire_lock((<Helper> self.helper_at[member]).start, NOWAIT_LOCK):
                    acquire((<Helper> self.helper_at[member]).done)
        for member in range(1, members):
            if (<Helper> self.helper_at[member]).failure is not None:
                with gil:
                    raise (<Helper> self.helper_at[member]).failure
        return self.needed


cdef int take_items(Team team, Work work, int member) except -1 nogil:
    cdef int item = -1
    cdef bint last = False
    while True:
        item = next_item(team, work, member, item + 1 if last else team.needed)
        if item < 0:
            return 0
        last = work.finish(member, item)


cdef int next_item(Team team, Work work, int member, int needed) except -2 nogil:
    """The next that has something left to finish, or -1."""
    cdef int item
    if team.size > 1:
        acquire(team.queue)
    try:
        team.needed = min(team.needed, needed)
        for item in range(team.needed, team.next):
            work.drop(item)
        while team.next < team.needed:
            team.next += 1
            if work.begin(member, team.next - 1):
                return team.next - 1
        return -1
    finally:
        if team.size > 1:
            PyThread_release_lock(team.queue)
