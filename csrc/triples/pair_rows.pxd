from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.triples.class_counts cimport ClassCounts
from phylonet_py._core.triples.triple_tape cimport TripleTape


cdef struct Step:
    # How two lineages reach the start of the row above: over one edge, or as a state of the tape
    # whose third lineage waits there.
    int parameter  # NONE for a state
    int minor
    int major


cdef struct Row:
    # For two lineages, their chance to be the pair of a triple with each of a list of thirds.
    Step step
    int above      # where the row starts whose thirds come first in this one
    int inherited  # how many those are
    int start
    int length
    int first_seed


cdef struct Seed:
    # A third that is new in its row, and its tape values before the row's step.
    int minor
    int major


cdef class PairRows:
    # The classes whose third lineage cannot meet the pair below their dominator.
    cdef Arena arena
    cdef TripleTape tape
    cdef Row* rows
    cdef int row_count
    cdef Seed* seeds
    cdef int seed_count
    # The rows' entries, then a factor of the minor triples for each row, then one for each seed.
    cdef int entries
    cdef int count
    cdef int capacity
    cdef double* values
    cdef double* weights
    cdef double* adjoints
    cdef int* thirds  # per entry, a rank

    # Leaves row 0, which is empty.
    cdef int restart(self) except -1 nogil
    # Gives the new row, which has the thirds of row `above`. Its step is yet to be set.
    cdef int extend(self, int above) except -1 nogil
    # Adds a third to the newest row.
    cdef int seed(self, int third, int minor, int major) except -1 nogil
    # Adds the triples of the clades at ranks u and v with each third of the row.
    cdef int weigh(self, int row, int u, int v, ClassCounts counts) except -1 nogil
    cdef int finish(self) except -1 nogil
    # After the tape's.
    cdef void forward(self) noexcept nogil
    # Before the tape's, to whose adjoints it adds, as it does to the slopes and usages.
    cdef void backward(self) noexcept nogil
