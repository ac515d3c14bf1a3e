from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.class_counts cimport ClassCounts
from phylonet_py._core.triples.pair_rows cimport PairRows
from phylonet_py._core.triples.triple_tape cimport TripleTape


cdef struct Visit:
    # A node that dominates two sampled leaves or more.
    int rank
    int row           # of two lineages at the node, with all leaves that it does not reach
    int first_shared  # in `shared`: the reticulations that it reaches and does not dominate
    int last_shared


cdef class Classes:
    # Walks down the dominator tree, and puts every class of triples in a row or on the tape.
    cdef Arena arena
    cdef Ancestry ancestry
    cdef ClassCounts counts
    cdef TripleTape tape
    cdef PairRows rows
    cdef Visit* visits
    cdef int visit_count
    cdef int* shared
    cdef int shared_count

    # The tape must be empty.
    cdef int compile(self) except -1 nogil
