# Numbers whose exponent cannot overflow, and arithmetic that takes either them or doubles.

from libc.math cimport M_LN2, exp, floor, frexp, ldexp, log


cdef struct Wide:
    # digits * 2^power. All bits 0 is the number 0.
    double digits
    long long power


ctypedef fused Number:
    double
    Wide


cdef inline Wide widened(double digits, long long power) noexcept nogil:
    cdef int shift = 0
    if not 1e-60 < abs(digits) < 1e60:
        digits = frexp(digits, &shift)
    return Wide(digits, power + shift)


cdef inline double narrowed(Number number) noexcept nogil:
    if Number is double:
        return number
    else:
        return ldexp(number.digits, <int> min(max(number.power, -4000), 4000))


cdef inline void assign(Number* target, double value) noexcept nogil:
    if Number is double:
        target[0] = value
    else:
        target[0] = widened(value, 0)


cdef inline void assign_exp(Number* target, double exponent) noexcept nogil:
    cdef double power
    if Number is double:
        target[0] = exp(exponent)
    else:
        power = floor(exponent / M_LN2)
        target[0] = Wide(exp(exponent - power * M_LN2), <long long> power)


cdef inline Number times(Number left, Number right) noexcept nogil:
    if Number is double:
        return left * right
    else:
        return widened(left.digits * right.digits, left.power + right.power)


cdef inline Number scaled(Number number, double factor) noexcept nogil:
    if Number is double:
        return number * factor
    else:
        return times(number, widened(factor, 0))


cdef inline Number plus(Number left, Number right) noexcept nogil:
    if Number is double:
        return left + right
    else:
        if left.digits == 0 or (left.power < right.power and right.digits != 0):
            left, right = right, left
        right.power -= left.power
        return widened(left.digits + narrowed(right), left.power)


cdef inline double log_of(Wide number) noexcept nogil:
    return log(number.digits) + number.power * M_LN2
