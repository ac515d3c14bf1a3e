from phylonet_py._core.support.arena cimport Arena
from phylonet_py._core.fitting.criterion cimport Criterion, FitLimits
from phylonet_py._core.network.net cimport Net
from phylonet_py._core.fitting.parameters cimport Parameters

cdef enum:
    MEMORY = 12


cdef struct History:
    # The last steps and the drops in slope over them, in rings of MEMORY vectors.
    int size      # of a vector
    int count     # pairs held
    int newest
    double* steps
    double* drops
    double[MEMORY] inverse_product
    double stretch  # how much longer the last step should have been than the scale alone says


cdef class SmoothCriterion(Criterion):
    # A criterion with a gradient. Subclasses compile and evaluate; the fitting is done here.
    cdef Parameters parameters
    cdef Arena workspace
    cdef double* vectors

    # Restarts `parameters` and registers those that this topology's score depends on.
    cdef int compile(self, const Net* net) except -1 nogil
    # The score at the current parameter values; `with_slopes` also sets each slope and usage.
    cdef double evaluate(self, bint with_slopes) except? 1 nogil
    # Whether the last evaluation met data of probability 0. Its score is then a finite stand-in.
    cdef bint impossible(self) noexcept nogil
