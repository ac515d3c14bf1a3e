"""PhyloNet's six moves between binary networks, and the rules that restrict them."""

from phylonet_py._core.network.net cimport (
    NONE,
    children_first,
    is_edge,
    is_hybrid,
    reticulations,
    tail_of,
    topology_hash,
)
from phylonet_py._core.support.rng cimport below, uniform
from phylonet_py._core.network.surgery cimport (
    attach_head,
    attach_tail,
    delete_edge,
    detach_head,
    detach_tail,
    new_edge,
    parallel_edge,
)

from phylonet_py.tuning import TUNING

cdef double NEW_GAMMA = TUNING.new_gamma
cdef double SHARE_NEAR_RETICULATIONS = TUNING.share_near_reticulations
cdef double SHARE_OF_FAR_TARGETS = TUNING.share_of_far_targets
cdef double WALK_STOP = TUNING.walk_stop


cdef class Mover:
    def __cinit__(self, size_t capacity):
        self.arena = Arena()
        self.order = <int*> self.arena.take(2 * capacity * sizeof(int))
        self.words = <uint64_t*> self.arena.take(2 * capacity * sizeof(uint64_t))
        self.distance = <int*> self.arena.take(2 * capacity * sizeof(int))
        self.near = <int*> self.arena.take(2 * capacity * sizeof(int))

    cdef bint apply(self, Net* net, const Move* move) noexcept nogil:
        cdef int edge = move.edge
        if move.kind == ADD:
            if reticulations(net) >= self.rules.max_reticulations:
                return False
            edge = new_edge(net)
        elif not is_movable(net, move) or not within_reach(self, net, move):
            return False
        if move.kind == DELETE:
            if not delete_edge(net, edge):
                return False
        elif not relocate(net, move, edge):
            return False
        if parallel_edge(net) != NONE or not children_first(net, self.order):
            return False
        return move.kind == DELETE or within_span(self, net, edge)

    cdef bint allows(self, const Net* net) noexcept nogil:
        if self.rules.hybrids != NULL and not has_named_hybrids(self, net):
            return False
        return self.rules.outgroup == NULL or has_outgroup(self, net)

    cdef uint64_t fingerprint(self, const Net* net) noexcept nogil:
        return topology_hash(net, self.order, self.words)

    cdef int edges_near(self, const Net* net, int node, int barred, int radius) noexcept nogil:
        cdef int* queue = self.distance + net.size
        cdef int way, edge, other, done = 0, queued = 1, count = 0
        for other in range(net.size):
            self.distance[other] = NONE
        queue[0] = node
        self.distance[node] = 0
        while done < queued and self.distance[queue[done]] <= radius:
            node = queue[done]
            done += 1
            for way in range(4):
                edge = edge_at(net, node, way)
                if edge == NONE or edge == barred:
                    continue
                other = tail_of(net, edge) if way < 2 else edge >> 1
                if other != NONE and self.distance[other] == -2:
                    continue
                self.near[count] = edge
                count += 1
                if other != NONE and self.distance[other] == NONE:
                    self.distance[other] = self.distance[node] + 1
                    queue[queued] = other
                    queued += 1
            self.distance[node] = -2  # all its edges are listed
        return count

    cdef Move draw(self, const Net* net, uint64_t* random) noexcept nogil:
        cdef Move move = Move(draw_kind(self.rules, net, random), NONE, NONE, NONE)
        if move.kind == KINDS:
            return move
        if move.kind == ADD or move.kind == REPLACE:
            move.recipient = any_edge(net, random)
            move.donor = random_target(net, move.recipient >> 1, NONE, random)
        if move.kind == TAIL:
            move.edge = any_edge(net, random)
            if reticulations(net) and uniform(random) < SHARE_NEAR_RETICULATIONS:
                move.edge = hybrid_edge(net, random)
                if uniform(random) < SHARE_NEAR_RETICULATIONS:
                    move.edge = random_target(net, tail_of(net, move.edge), NONE, random)
            if tail_of(net, move.edge) != NONE:
                move.donor = random_target(net, tail_of(net, move.edge), move.edge, random)
        elif move.kind != ADD:
            move.edge = hybrid_edge(net, random)
            if move.kind == HEAD:
                move.recipient = random_target(net, move.edge >> 1, move.edge, random)
        return move


cdef inline int edge_at(const Net* net, int node, int way) noexcept nogil:
    """The edges above a node are its ways 0 and 1, those below its ways 2 and 3."""
    if way >= 2:
        return net.nodes[node].below[way - 2]
    return 2 * node + way if is_edge(net, 2 * node + way) else NONE


cdef Kind draw_kind(const Rules* rules, const Net* net, uint64_t* random) noexcept nogil:
    """KINDS if no kind is possible."""
    cdef double total = 0
    cdef int kind, chosen = KINDS
    for kind in range(KINDS):
        if kind == ADD and reticulations(net) >= rules.max_reticulations:
            continue
        if rules.weights[kind] > 0 and (kind == ADD or kind == TAIL or reticulations(net)):
            total += rules.weights[kind]
            if uniform(random) * total <= rules.weights[kind]:
                chosen = kind
    return <Kind> chosen


cdef int any_edge(const Net* net, uint64_t* random) noexcept nogil:
    cdef int edge = below(random, 2 * net.size)
    while not is_edge(net, edge):
        edge = below(random, 2 * net.size)
    return edge


cdef int hybrid_edge(const Net* net, uint64_t* random) noexcept nogil:
    cdef int node, skip = below(random, reticulations(net))
    for node in range(net.leaves, net.size):
        skip -= is_hybrid(net, node)
        if skip < 0:
            break
    return 2 * node + below(random, 2)


cdef int random_target(const Net* net, int node, int came_by, uint64_t* random) noexcept nogil:
    """An edge at the end of a short random walk, or now and then any edge."""
    if uniform(random) < SHARE_OF_FAR_TARGETS:
        return any_edge(net, random)
    cdef int way, edge, other, steps = 0
    while True:
        way = below(random, 4)
        edge = edge_at(net, node, way)
        if edge == NONE or edge == came_by:
            continue
        steps += 1
        other = tail_of(net, edge) if way < 2 else edge >> 1
        if other < net.leaves or (steps > 1 and uniform(random) < WALK_STOP):
            return edge
        node, came_by = other, edge


cdef bint is_movable(const Net* net, const Move* move) noexcept nogil:
    if move.kind == KINDS or tail_of(net, move.edge) == NONE:
        return False
    if net.nodes[move.edge >> 1].backbone[move.edge & 1]:
        return False
    if move.kind != TAIL and not is_hybrid(net, move.edge >> 1):
        return False
    return move.kind == HEAD or not is_hybrid(net, tail_of(net, move.edge))


cdef bint relocate(Net* net, const Move* move, int edge) noexcept nogil:
    """Frees the ends that move, then puts them on their targets."""
    cdef int donor = move.donor, recipient = move.recipient
    cdef int tail = tail_of(net, edge), head = edge >> 1
    cdef int left_by_head = NONE, left_by_tail = NONE
    cdef bint moves_head = move.kind != TAIL, moves_tail = move.kind != HEAD
    if move.kind != ADD:
        if moves_head:
            left_by_head = detach_head(net, edge)
        if moves_tail and (left_by_head != NONE or not moves_head):
            left_by_tail = detach_tail(net, edge)
        if (left_by_tail if moves_tail else left_by_head) == NONE:
            return False
    if move.kind != ADD and donor == left_by_tail and recipient == left_by_head:
        return False
    if move.kind == REVERSE:
        donor, recipient = left_by_head, left_by_tail
    if donor == recipient or edge in (donor, recipient) or recipient == 2 * net.root:
        return False
    if moves_head and edge ^ 1 in (donor, recipient):
        return False
    if moves_tail and 2 * tail in (donor, recipient):
        return False
    if moves_tail:
        attach_tail(net, edge, donor)
    if moves_head:
        attach_head(net, edge, recipient)
    if moves_head and moves_tail:
        net.nodes[head].gamma = 1 - NEW_GAMMA if edge & 1 else NEW_GAMMA
    return True


cdef bint is_near(
    Mover mover, const Net* net, int node, int barred, int edge, int radius
) noexcept nogil:
    cdef int index
    for index in range(mover.edges_near(net, node, barred, radius)):
        if mover.near[index] == edge:
            return True
    return False


cdef bint within_reach(Mover mover, const Net* net, const Move* move) noexcept nogil:
    cdef int reach = mover.rules.max_reach
    if reach == NONE:
        return True
    if move.donor != NONE:
        if not is_near(mover, net, tail_of(net, move.edge), move.edge, move.donor, reach):
            return False
    return move.recipient == NONE or is_near(
        mover, net, move.edge >> 1, move.edge, move.recipient, reach
    )


cdef bint within_span(Mover mover, const Net* net, int edge) noexcept nogil:
    cdef int span = mover.rules.max_span
    if span == NONE or not is_hybrid(net, edge >> 1):
        return True
    return is_near(mover, net, tail_of(net, edge), edge, edge ^ 1, span) or is_near(
        mover, net, tail_of(net, edge), edge, net.nodes[edge >> 1].below[0], span
    )


cdef bint has_named_hybrids(Mover mover, const Net* net) noexcept nogil:
    cdef int* under_hybrid = mover.distance
    cdef int place, node
    under_hybrid[net.root] = False
    for place in range(net.size - 2, -1, -1):
        node = mover.order[place]
        under_hybrid[node] = is_hybrid(net, node) or under_hybrid[net.nodes[node].parent[0]]
        if node < net.leaves and under_hybrid[node] != mover.rules.hybrids[node]:
            return False
    return True


cdef bint has_outgroup(Mover mover, const Net* net) noexcept nogil:
    """Whether only the root has both outgroup and ingroup below it."""
    cdef int* side = mover.distance
    cdef int place, node
    cdef const int* below_node
    for place in range(net.size - 1):
        node = mover.order[place]
        below_node = net.nodes[node].below
        side[node] = mover.rules.outgroup[node] if node < net.leaves else side[below_node[0] >> 1]
        if below_node[1] != NONE and side[below_node[1] >> 1] != side[node]:
            return False
    return True
