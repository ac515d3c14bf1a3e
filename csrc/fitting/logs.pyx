"""A logarithm without branches, so that the compiler can vectorise it. Good to two ulps."""

from libc.float cimport DBL_MIN
from libc.math cimport M_LN2
from libc.stdint cimport uint64_t

from phylonet_py._core.support.dispatch cimport vectorised
from phylonet_py._core.support.lanes cimport LANES, ZEROS, Lanes, total_of

cdef enum:
    CHUNK = 64 * LANES


cdef union Bits:
    double real
    uint64_t word


cdef inline double logarithm(double value) noexcept nogil:
    # value = 2^e * m with m near 1, and log m = 2 atanh(s) for s = (m - 1) / (m + 1).
    cdef uint64_t root_half = 0x3FE6A09E667F3BCDULL
    cdef Bits mantissa, exponent
    mantissa.real = value
    mantissa.word += 0x3FF0000000000000ULL - root_half
    exponent.word = (mantissa.word >> 52) | 0x4330000000000000ULL  # 2^52 + e + 1023
    mantissa.word = (mantissa.word & 0x000FFFFFFFFFFFFFULL) + root_half
    cdef double s = (mantissa.real - 1) / (mantissa.real + 1)
    cdef double z = s * s
    cdef double series = 1.0 / 13 + z * (1.0 / 15 + z * (1.0 / 17 + z * (1.0 / 19)))
    series = 1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z * series))))
    return (exponent.real - 4503599627371519.0) * M_LN2 + 2 * (s + s * z * series)


cdef vectorised fill_terms(
    Py_ssize_t count, const double* weight, const double* value, double* slope, double* total
) noexcept nogil:
    cdef double[CHUNK] terms
    cdef Lanes totals = ZEROS
    cdef Py_ssize_t at, size, block
    while count > 0:
        size = min(count, CHUNK)
        (<Lanes*> terms)[(size - 1) // LANES] = ZEROS
        for at in range(size):
            terms[at] = weight[at] * logarithm(max(value[at], DBL_MIN))
            slope[at] = weight[at] / max(value[at], 1e-180)  # the floor averts overflow
        for block in range((size + LANES - 1) // LANES):
            totals += (<Lanes*> terms)[block]
        weight, value, slope, count = weight + size, value + size, slope + size, count - size
    total[0] = total_of(&totals)
    return 0


cdef double weighted_logs(
    Py_ssize_t count, const double* weight, const double* value, double* slope
) noexcept nogil:
    cdef double total = 0
    fill_terms(count, weight, value, slope, &total)
    return min(total, 0.0)  # rounding can lift a certain event above 1


cdef bint has_impossible(
    Py_ssize_t count, const double* weight, const double* value
) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        if weight[index] > 0 and value[index] < DBL_MIN:
            return True
    return False
