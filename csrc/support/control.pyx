"""Stopping compiled loops from outside."""

from cpython.exc cimport PyErr_CheckSignals

from phylonet_py.errors import Cancelled


cdef int raise_cancelled() except -1 with gil:
    raise Cancelled("The work was stopped before it had a result.")


cdef int handle_signals() except -1 with gil:
    return PyErr_CheckSignals()


cdef class Control:
    def cancel(self):
        self.cancelled = True

    def __reduce__(self):
        # Another process cannot share the flag, so it gets its own.
        return Control, ()

    cdef void count_step(self) noexcept nogil:
        self.steps += 1

    cdef int check(self) except -1 nogil:
        return raise_cancelled() if self.cancelled else 0

    cdef int poll(self) except -1 nogil:
        handle_signals()
        return self.check()
