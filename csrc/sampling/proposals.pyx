"""Local proposals with their Hastings ratios.

Joining two edges adds their lengths, and an edge is split at a uniform point. So a move has one
factor of an edge's length for each edge that it splits, and the inverse for each that it joins.
"""

from libc.math cimport INFINITY, exp, log, pow

from phylonet_py._core.network.net cimport (
    NONE,
    gamma_of,
    is_edge,
    is_hybrid,
    reticulations,
    tail_of,
)
from phylonet_py._core.network.surgery cimport (
    attach_head,
    attach_tail,
    delete_edge,
    detach_head,
    detach_tail,
    new_edge,
)
from phylonet_py._core.sampling.state cimport apart_of, length_of
from phylonet_py._core.support.rng cimport below, uniform

cdef double LONGEST_STEP = 3      # about the spread of a length that the data say nothing about
cdef double NEW_EDGE_RATE = 2     # of its prior, since it lies on its own cycle
# Half of the new gammas are Beta(1, this): a faint reticulation barely changes the likelihood.
cdef double FAINTNESS = 20


cdef double change_length(Net* net, int edge, double least_step, uint64_t* random) noexcept nogil:
    cdef double apart = apart_of(net, edge)[0] * exp(step(least_step, LONGEST_STEP, random))
    apart_of(net, edge)[0] = apart if apart <= 1 else 1 / apart
    return 0


cdef double slide_node(Net* net, double least_step, uint64_t* random) noexcept nogil:
    """Moves length from an edge below a node to one above it. Often only their sum is known."""
    cdef int node = net.leaves + below(random, net.size - net.leaves)
    cdef bint hybrid = is_hybrid(net, node)
    cdef int side = below(random, 2)
    cdef double* upper = apart_of(net, 2 * node + side * hybrid)
    cdef double* lower = apart_of(net, net.nodes[node].below[side * (not hybrid)])
    cdef double factor = exp(step(least_step, LONGEST_STEP, random))
    upper[0] *= factor
    lower[0] /= factor
    return 0 if max(upper[0], lower[0]) <= 1 else -INFINITY


cdef double change_gamma(Net* net, double least_step, uint64_t* random) noexcept nogil:
    cdef int node = any_hybrid_edge(net, random) >> 1
    cdef double gamma = abs(net.nodes[node].gamma + step(least_step / 2, 1, random))
    net.nodes[node].gamma = gamma if gamma <= 1 else 2 - gamma
    return 0


cdef double swap_neighbours(Net* net, uint64_t* random) noexcept nogil:
    """A nearest-neighbour interchange in which every edge keeps its length."""
    cdef int node = net.root
    if net.size == 3:
        return -INFINITY
    while node == net.root or is_hybrid(net, node):
        node = net.leaves + below(random, net.size - net.leaves)
    cdef int parent = net.nodes[node].parent[0]
    if is_hybrid(net, parent):
        return -INFINITY
    cdef int* child = &net.nodes[node].below[below(random, 2)]
    cdef int* sibling = &net.nodes[parent].below[net.nodes[parent].below[0] == 2 * node]
    child[0], sibling[0] = sibling[0], child[0]
    net.nodes[child[0] >> 1].parent[child[0] & 1] = node
    net.nodes[sibling[0] >> 1].parent[sibling[0] & 1] = parent
    return 0


cdef double move_tail(Net* net, bint nearby, uint64_t* random) noexcept nogil:
    cdef int edge = 2 * net.root
    if net.size == 3:
        return -INFINITY  # two leaves have one tree
    while edge == 2 * net.root or is_hybrid(net, tail_of(net, edge)):
        edge = any_edge(net, random)
    cdef int joined = detach_tail(net, edge)
    if joined == NONE:
        return -INFINITY
    cdef double ratio = 0
    cdef int target = new_place(net, edge, 2 * tail_of(net, edge), joined, nearby, &ratio, random)
    if target == NONE:
        return -INFINITY
    ratio -= log(length_of(net, joined))
    return ratio + place_tail(net, edge, target, random)


cdef double move_head(Net* net, bint nearby, uint64_t* random) noexcept nogil:
    cdef int edge = any_hybrid_edge(net, random)
    cdef int joined = detach_head(net, edge)
    cdef double ratio = 0
    cdef int target = new_place(net, edge, edge ^ 1, joined, nearby, &ratio, random)
    if target == NONE or target == 2 * net.root:
        return -INFINITY
    ratio -= log(length_of(net, joined))
    return ratio + place_head(net, edge, target, random)


cdef double flip_reticulation(Net* net, uint64_t* random) noexcept nogil:
    cdef int edge = any_hybrid_edge(net, random)
    if is_hybrid(net, tail_of(net, edge)) or tail_of(net, edge) == net.root:
        return -INFINITY
    cdef int recipient = detach_head(net, edge)
    cdef int donor = detach_tail(net, edge)
    # The same two edges are joined and split, so their lengths cancel.
    place_tail(net, edge, recipient, random)
    place_head(net, edge, donor, random)
    return 0


cdef double add_reticulation(Net* net, uint64_t* random) noexcept nogil:
    cdef int recipient = 2 * net.root
    while recipient == 2 * net.root:
        recipient = any_edge(net, random)
    cdef int donor = recipient
    while donor == recipient:
        donor = any_edge(net, random)
    cdef int edge = new_edge(net)
    cdef double share = uniform(random)
    net.nodes[edge >> 1].gamma = pow(share, 1 / FAINTNESS) if below(random, 2) else share
    apart_of(net, edge)[0] = pow(uniform(random), 1 / NEW_EDGE_RATE)
    cdef double ratio = place_tail(net, edge, donor, random)
    ratio += place_head(net, edge, recipient, random)
    return ratio - odds_of_adding(net, edge)


cdef double delete_reticulation(Net* net, uint64_t* random) noexcept nogil:
    cdef int edge = any_hybrid_edge(net, random)
    cdef int tail = tail_of(net, edge), size = net.size
    if is_hybrid(net, tail):
        return -INFINITY
    cdef int sibling = net.nodes[tail].below[net.nodes[tail].below[0] == edge]
    cdef double donor = length_of(net, 2 * tail) + length_of(net, sibling)
    cdef double recipient = length_of(net, edge ^ 1) + length_of(net, net.nodes[edge >> 1].below[0])
    cdef double ratio = odds_of_adding(net, edge) - log(donor * recipient)
    # If parallel edges are left, `delete_edge` removes more, and no one addition undoes that.
    return ratio if delete_edge(net, edge) and net.size == size - 2 else -INFINITY


cdef double odds_of_adding(const Net* net, int edge) noexcept nogil:
    """The log of the density of drawing this new edge, over the chance of picking it to delete."""
    cdef int count = reticulations(net)
    # Before the addition: so many recipients, and as many donors, with the stem.
    cdef double edges = 2 * net.leaves - 2 + 3 * (count - 1)
    cdef double gamma_density = (1 + FAINTNESS * pow(1 - gamma_of(net, edge), FAINTNESS - 1)) / 2
    return (
        log(gamma_density * NEW_EDGE_RATE * 2 * count / (edges * edges))
        - NEW_EDGE_RATE * length_of(net, edge)
    )


cdef int new_place(
    const Net* net, int loose, int spare, int joined, bint nearby, double* ratio, uint64_t* random
) noexcept nogil:
    """An edge for the free end of `loose`, which lay on `joined`. `spare` is out of use."""
    cdef int[4] edges
    cdef int count, target = joined
    if not nearby:
        while target == joined or target == loose or target == spare:
            target = any_edge(net, random)
        return target
    count = neighbours(net, joined, loose, edges)
    if count == 0:
        return NONE
    target = edges[below(random, count)]
    ratio[0] = log(<double> count / neighbours(net, target, loose, edges))
    return target


cdef int neighbours(const Net* net, int edge, int loose, int* found) noexcept nogil:
    """Lists and counts the edges, but for `loose`, that share a node with `edge`."""
    cdef int[2] ends = [tail_of(net, edge), edge >> 1]
    cdef int[3] touching
    cdef int end, node, index, count = 0
    for end in range(ends[0] == NONE, 2):
        node = ends[end]
        touching[0], touching[1] = 2 * node, net.nodes[node].below[0]
        touching[2] = 2 * node + 1 if is_hybrid(net, node) else net.nodes[node].below[1]
        for index in range(3):
            if touching[index] != NONE and touching[index] != edge and touching[index] != loose:
                found[count] = touching[index]
                count += 1
    return count


cdef double place_tail(Net* net, int edge, int target, uint64_t* random) noexcept nogil:
    cdef double length = length_of(net, target)
    attach_tail(net, edge, target)
    return divide(net, 2 * tail_of(net, edge), target, length, random)


cdef double place_head(Net* net, int edge, int target, uint64_t* random) noexcept nogil:
    cdef double length = length_of(net, target)
    attach_head(net, edge, target)
    return divide(net, edge ^ 1, target, length, random)


cdef double divide(Net* net, int upper, int lower, double length, uint64_t* random) noexcept nogil:
    cdef double share = uniform(random)
    apart_of(net, upper)[0] = exp(-length * share)
    apart_of(net, lower)[0] = exp(-length * (1 - share))
    return log(length)


cdef inline double step(double least, double most, uint64_t* random) noexcept nogil:
    """Symmetric, on a scale that is uniform in its logarithm, so that nothing needs tuning."""
    return least * pow(most / least, uniform(random)) * (2 * uniform(random) - 1)


cdef inline int any_edge(const Net* net, uint64_t* random) noexcept nogil:
    cdef int edge = below(random, 2 * net.size)
    while not is_edge(net, edge):
        edge = below(random, 2 * net.size)
    return edge


cdef inline int any_hybrid_edge(const Net* net, uint64_t* random) noexcept nogil:
    cdef int node, left = below(random, reticulations(net))
    for node in range(net.leaves, net.size):
        left -= is_hybrid(net, node)
        if left < 0:
            break
    return 2 * node + below(random, 2)
