# A network as a multi-labelled tree: all below a reticulation is copied under each parent.
#
# Its nodes are numbered parents first. A set of them is `words` words of bits, and also stands for
# the edges above them.

from libc.stdint cimport uint64_t

from phylonet_py._core.network.net cimport Net
from phylonet_py._core.support.arena cimport Arena


cdef struct Copy:
    int original  # the network's node
    int parent
    int next      # at a leaf, the next copy of its species; or NONE


cdef class Unfolding:
    cdef Arena arena
    cdef int size
    cdef int leaves       # of sampled species
    cdef int words
    cdef Copy* copies
    cdef int* first_copy  # per species
    cdef uint64_t* above  # per node, itself and its ancestors
    cdef uint64_t* reach  # per species, its copies and their ancestors

    # An edge marked `free` is contracted. If `free` is NULL, those into reticulations are.
    cdef int load(self, const Net* net, int species_count, const bint* free) except -1 nogil
