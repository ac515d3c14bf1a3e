# An unrooted binary tree on tips 0 to 4 has two cherries and one tip between them. It is numbered
# 3 * that tip + the quartet of the other four. A quartet is numbered 0, 1 or 2 as its first tip is
# paired with its second, third or fourth.

cdef enum:
    TIPS = 5
    TOPOLOGIES = 15
    UNRESOLVED = 3  # in place of a quartet


cdef struct Quintet:
    int middle
    int[4] cherries  # the first two tips are one, and the last two the other


cdef inline Quintet quintet_of(int topology) noexcept nogil:
    cdef Quintet quintet
    cdef int place
    quintet.middle = topology // 3
    for place in range(4):
        quintet.cherries[place] = place + (place >= quintet.middle)
    place = 1 + topology % 3
    quintet.cherries[1], quintet.cherries[place] = quintet.cherries[place], quintet.cherries[1]
    return quintet


cdef inline int quartet_with(int first, int second) noexcept nogil:
    """The one on tips 0 to 3 in which these two are paired."""
    return (first ^ second) - 1


cdef inline int topology_with(int middle, int first, int second) noexcept nogil:
    """The one with this middle tip, in which these two are a cherry."""
    return 3 * middle + quartet_with(first - (first > middle), second - (second > middle))
