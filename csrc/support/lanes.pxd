# A vector of doubles. Arithmetic works lane by lane, and spreads a plain number over all lanes.
# Functions take it by pointer, as each instruction set would pass it in its own way.

cdef enum:
    LANES = 4  # a wider vector would go through memory on all but the newest processors

cdef extern from *:
    """
    typedef double Lanes __attribute__((vector_size(32), aligned(8), may_alias));
    #define NO_LANES ((Lanes) {0})
    """
    ctypedef double Lanes
    Lanes ZEROS "NO_LANES"


cdef inline double total_of(const Lanes* vector) noexcept nogil:
    cdef const double* lanes = <const double*> vector
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
