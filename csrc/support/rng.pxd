# SplitMix64 (Steele, Lea and Flood 2014): one word of state, so streams are cheap to derive.

from libc.stdint cimport uint64_t


cdef inline uint64_t mix(uint64_t word) noexcept nogil:
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL
    return word ^ (word >> 31)


cdef inline uint64_t next_word(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return mix(state[0])


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """In (0, 1)."""
    return ((next_word(state) >> 12) + 0.5) / 4503599627370496.0


cdef inline int below(uint64_t* state, int count) noexcept nogil:
    return <int> (((next_word(state) >> 32) * <uint64_t> count) >> 32)
