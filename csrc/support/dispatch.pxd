# A function that returns `vectorised` is compiled for several instruction sets, and the loader
# picks the best one that the processor has. Elsewhere it is an ordinary int.

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__clang__)
    #define VECTORISED \\
        __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) int
    #define FLATTENED __attribute__((flatten)) VECTORISED
    #else
    #define VECTORISED int
    #define FLATTENED int
    #endif
    """
    ctypedef int vectorised "VECTORISED"
    # The same, with all that the function calls compiled into each version.
    ctypedef int flattened "FLATTENED"
