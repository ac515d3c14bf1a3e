from phylonet_py._core.sampling.state cimport State

# Sets `state.rate`: 1, and 1 more for each reticulation whose cycle holds the edge.
# `mark` holds a number per node.
cdef void set_rates(State* state, int* mark) noexcept nogil
# The log density of the lengths, up to a constant, by `state.rate`.
cdef double length_prior(const State* state) noexcept nogil
cdef double count_prior(int leaves, int reticulations, double poisson_mean) noexcept nogil
# Draws an edge's length from its prior, and returns the log of the Hastings ratio.
cdef double redraw_length(State* state, int edge, double uniform) noexcept nogil
