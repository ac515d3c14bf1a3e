# Sums of numbers that are held as logarithms, since densities can differ by thousands of log units.

from libc.math cimport INFINITY, exp, log

cdef enum:
    NEGLIGIBLE = 40  # log units below the peak, at which a term is lost in rounding


cdef struct LogSum:
    double peak
    double scaled  # the sum over exp(peak)


cdef inline LogSum empty_sum() noexcept nogil:
    return LogSum(-INFINITY, 1)


cdef inline void add_log(LogSum* total, double term) noexcept nogil:
    cdef double lead = term - total.peak
    if lead > NEGLIGIBLE:
        total.peak, total.scaled = term, 1
    elif lead > 0:
        total.peak, total.scaled = term, total.scaled * exp(-lead) + 1
    elif lead > -NEGLIGIBLE:
        total.scaled += exp(lead)


cdef inline double log_of(const LogSum* total) noexcept nogil:
    return total.peak if total.scaled == 1 else total.peak + log(total.scaled)
