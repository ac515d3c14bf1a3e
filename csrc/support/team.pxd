from cpython.pythread cimport PyThread_type_lock
from cpython.ref cimport PyObject

from phylonet_py._core.support.arena cimport Arena


cdef class Work:
    # Numbered items, each done by one member of a team. Member 0 is the thread that shares it out.

    # Called for one item at a time, in order. Returns 0 if nothing is left to do for it.
    cdef int begin(self, int member, int item) except -1 nogil
    # Returns 1 if the later items are not needed. They may have been begun, or done.
    cdef int finish(self, int member, int item) except -1 nogil
    # Says so of an item that has been begun.
    cdef void drop(self, int item) noexcept nogil


cdef class Helper:
    cdef PyThread_type_lock start
    cdef PyThread_type_lock done
    cdef object thread
    cdef object failure


cdef class Team:
    # Threads that help one thread with items of a few microseconds or more.
    cdef Arena arena
    cdef int size
    cdef list helpers
    cdef PyObject** helper_at  # per member
    cdef PyObject* work        # NULL once the team is closed
    cdef PyThread_type_lock queue  # guards the next two
    cdef int next
    cdef int needed

    # Returns how many of the items were needed.
    cdef int share(self, Work work, int items) except -1 nogil
