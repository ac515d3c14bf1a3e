# Returns the sum of weight * log(value), and sets each slope to weight / value.
# A value too small for a normal double counts as the smallest one, so the sum stays finite.
cdef double weighted_logs(
    Py_ssize_t count, const double* weight, const double* value, double* slope
) noexcept nogil
# Whether that happened to a value with weight, so that the true sum is minus infinity.
cdef bint has_impossible(
    Py_ssize_t count, const double* weight, const double* value
) noexcept nogil
