from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.trees.forest cimport Tree


cdef extern from * nogil:
    int leading_zeros "__builtin_clz" (unsigned int word)


cdef class TipPaths:
    # The paths between the tips of one tree. Tips are numbered from 0 in preorder.
    cdef Arena arena
    cdef int tips
    cdef int* taxon       # per tip
    cdef int* depth       # per tip, in edges from the root
    cdef int* node_depth
    # Row r, column i: the least depth at which two neighbours among tips i to i + 2^r meet.
    cdef int* meetings
    cdef bint two_way_root

    cdef int load(self, const Tree* tree) except -1 nogil


cdef inline int meeting_depth(TipPaths paths, int first, int second) noexcept nogil:
    """That of the last common ancestor of two different tips."""
    cdef int low = min(first, second), high = max(first, second)
    cdef int level = 31 - leading_zeros(high - low)
    cdef const int* row = paths.meetings + level * paths.tips
    return min(row[low], row[high - (1 << level)])


cdef inline int edges_between(TipPaths paths, int first, int second) noexcept nogil:
    """In the unrooted tree."""
    cdef int met = meeting_depth(paths, first, second)
    return paths.depth[first] + paths.depth[second] - 2 * met - (met == 0 and paths.two_way_root)
