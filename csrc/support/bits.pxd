cdef extern from * nogil:
    # Undefined for 0.
    int lowest_bit "__builtin_ctzll" (unsigned long long word)
    int leading_zeros "__builtin_clzll" (unsigned long long word)
    int bit_count "__builtin_popcountll" (unsigned long long word)
    # A hint that never faults, whatever the address.
    void prefetch "__builtin_prefetch" (const void* address)
