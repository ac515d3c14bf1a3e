"""The prior of Wen, Yu and Nakhleh (2016), in which lengths and diameters are each Exp(1).

A diameter is a sum of lengths, so the two terms together give each edge an exponential prior.
"""

from libc.math cimport log, pow

from phylonet_py._core.network.net cimport NONE, Net, is_edge, is_hybrid, tail_of
from phylonet_py._core.sampling.state cimport apart_of, length_of


cdef void set_rates(State* state, int* mark) noexcept nogil:
    cdef const Net* net = &state.net
    cdef int node, hybrid, top, side
    for node in range(net.size):
        state.rate[2 * node] = state.rate[2 * node + 1] = 1
        mark[node] = NONE
    for hybrid in range(net.leaves, net.size):
        if not is_hybrid(net, hybrid):
            continue
        # The cycle closes at the parents' lowest common ancestor in the major tree.
        node = net.nodes[hybrid].parent[0]
        while node != NONE:
            mark[node] = hybrid
            node = tail_of(net, major_edge(net, node))
        top = net.nodes[hybrid].parent[1]
        while mark[top] != hybrid:
            top = tail_of(net, major_edge(net, top))
        for side in range(2):
            state.rate[2 * hybrid + side] += 1
            node = net.nodes[hybrid].parent[side]
            while node != top:
                state.rate[major_edge(net, node)] += 1
                node = tail_of(net, major_edge(net, node))


cdef double length_prior(const State* state) noexcept nogil:
    # Logarithms cost most of an iteration, so edges of rate 1 share them.
    cdef const Net* net = &state.net
    cdef double apart, total = 0, product = 1
    cdef int edge
    for edge in range(2 * net.size):
        if not is_edge(net, edge) or edge == 2 * net.root:
            continue
        apart = net.nodes[edge >> 1].apart[edge & 1]
        if state.rate[edge] > 1 or apart * product < 1e-200:
            total += state.rate[edge] * log(apart)
        else:
            product *= apart
    return total + log(product)


cdef double count_prior(int leaves, int reticulations, double poisson_mean) noexcept nogil:
    cdef double edges, total = 0
    cdef int count
    for count in range(1, reticulations + 1):
        edges = 2 * leaves - 2 + 3 * count
        total += log(poisson_mean / (count * edges * (edges - 1)))
    return total


cdef double redraw_length(State* state, int edge, double uniform) noexcept nogil:
    cdef double rate = state.rate[edge], before = length_of(&state.net, edge)
    apart_of(&state.net, edge)[0] = uniform if rate == 1 else pow(uniform, 1 / rate)
    return -log(uniform) - rate * before


cdef inline int major_edge(const Net* net, int node) noexcept nogil:
    return 2 * node + (is_hybrid(net, node) and net.nodes[node].gamma < 0.5)
