from libc.stdint cimport uint64_t

from phylonet_py._core.network.ancestry cimport Ancestry
from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.likelihood.clade_splits cimport CladeSplits
from phylonet_py._core.likelihood.configurations cimport Configurations, Key
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.likelihood.product_tape cimport ProductTape


cdef struct Clade:
    # Of the gene trees, as in CladeSplits.
    Key key
    uint64_t species
    int tips
    int first_split


cdef struct Group:
    # The lineages at one place.
    Key key  # like the next two, of its clades together
    uint64_t species
    int tips
    int count
    int* clades  # has room for every tip
    int place    # 3 * rank at a node; one or two more at the top of its first or second edge


cdef struct Way:
    # From a node down to a child.
    int place         # the top of that edge, or NONE
    uint64_t species  # those below it


cdef class Histories:
    # Puts on a tape the probability that tips have become given lineages at given places.
    cdef Arena arena
    cdef CladeSplits splits
    cdef Clade* clades
    cdef ProductTape tape
    cdef Ancestry ancestry
    cdef uint64_t* species_below  # per place
    cdef Way* ways                # two per rank
    cdef char* stack
    cdef char* free   # the top of the stack
    cdef int* merger  # per number of lineages, the value that is the chance of one given pair
    # With the top group on an edge, where a configuration's row starts in `rows`; its probability
    # is just before. Otherwise that probability itself, as a value of the tape.
    cdef Configurations known
    cdef int* rows
    cdef int rows_used

    # The tape must have been restarted.
    cdef int restart(self, const Net* net) except -1 nogil
    # The value that is the probability of a whole gene tree.
    cdef int gene_tree(self, int clade) except -1 nogil
