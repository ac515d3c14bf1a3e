from libc.stdint cimport uint32_t, uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.likelihood.clade_splits cimport CladeSplits
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.likelihood.product_tape cimport ProductTape


cdef struct Lineage:
    int clade
    int place  # 3 * rank at a node; one or two more at the top of its first or second edge


cdef struct Way:
    # From a node down to a child.
    int place         # the top of that edge, or NONE
    uint64_t species  # those below it


cdef struct Key:
    # A configuration, as two independent sums over its lineages, so their order is irrelevant.
    uint64_t first
    uint64_t second


cdef struct Known:
    uint64_t first  # of its key
    uint32_t mark   # 24 bits of `second`, above the stamp; in use if that is the current one
    # On an edge, where the configuration's row starts in `rows`; its probability is just before.
    # Elsewhere that probability itself, as a value of the tape.
    int found


cdef class Histories:
    # Puts on a tape the probability that tips have become given lineages at given places.
    cdef Arena arena
    cdef Control control
    cdef CladeSplits clades
    cdef ProductTape tape
    cdef Ancestry ancestry
    cdef const Net* net
    cdef uint64_t* species_below  # per rank, as in CladeSplits
    cdef Way* ways                # two per rank
    cdef Lineage* stack
    cdef Lineage* free   # the top of the stack
    cdef int* merger     # per number of lineages, the value that is the chance of one given pair
    cdef Known* known    # a hash table
    cdef size_t known_slots
    cdef size_t known_count
    cdef uint32_t stamp
    cdef int* rows
    cdef int rows_used

    # The tape must have been restarted.
    cdef int restart(self, const Net* net) except -1 nogil
    # The value that is the probability of a whole gene tree.
    cdef int gene_tree(self, int clade) except -1 nogil
