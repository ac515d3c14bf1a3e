from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.network.net cimport Net


cdef class Point:
    # A strictly binary network with its parameters and score, as Python holds one during a search.
    cdef Arena arena
    cdef Net net

cdef Point point_of(const Net* net)
