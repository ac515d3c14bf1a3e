"""The cheapest routes of a gene tree's lineages up a network, clade by clade."""

from libc.stdint cimport INT64_MAX
from libc.string cimport memcpy, memset

from phylonet_py._core.parsimony.budget cimport spend
from phylonet_py._core.support.arena cimport capacity_of
from phylonet_py._core.support.bits cimport bit_count
from phylonet_py._core.network.net cimport NONE, children_first, is_hybrid

from phylonet_py.errors import LimitError

cdef enum:
    MOST_RETICULATIONS = 32  # two bits each
    MOST_NODE_WORK = 500_000_000
    MEETINGS = 1 << 14

cdef const char* EXCESS = (
    "The lineages of one gene tree have too many routes through these reticulations"
)


cdef int refuse_reticulations() except -1 with gil:
    raise LimitError(
        f"Extra lineages are counted on at most {<int> MOST_RETICULATIONS} reticulations."
    )


cdef class Router:
    def __cinit__(self, Control control not None):
        self.budget = Budget(MOST_NODE_WORK, EXCESS, 0, 0)
        self.arena = Arena()
        self.control = control
        self.meetings = <Meeting*> self.arena.take(MEETINGS * sizeof(Meeting))

    cdef int load(self, const Net* net, const bint* free) except -1 nogil:
        cdef int rank, node, side, bits = 0
        cdef Place* place
        self.net = net
        self.arena.reserve(&self.order, 2 * net.size * sizeof(int))
        self.arena.reserve(&self.places, net.size * sizeof(Place))
        self.arena.reserve(&self.optional, 2 * net.size * sizeof(uint64_t))
        self.arena.reserve(&self.routes, net.leaves * sizeof(Route))
        self.arena.reserve(&self.trail, (MOST_RETICULATIONS + 1) * trail_words(net) * 8)
        children_first(net, self.order)
        for rank in range(net.size - 1, -1, -1):
            node = self.order[rank]
            place = &self.places[node]
            place.rank = rank
            if is_hybrid(net, node) and bits == 2 * MOST_RETICULATIONS:
                refuse_reticulations()
            for side in range(2):
                place.toll[side] = 0 if free and free[2 * node + side] else STEP
                place.bit[side] = <uint64_t> 1 << bits if is_hybrid(net, node) else 0
                bits += is_hybrid(net, node)
            if node == net.root:
                place.exit = Route(0, 0, node)
            else:
                place.exit = self.places[net.nodes[node].parent[0]].exit
                place.exit.toll += place.toll[0]
                place.exit.taken |= place.bit[0]
        for node in range(net.leaves):
            self.routes[node] = Route(0, 0, node)
        return 0

    cdef int begin_sample(self, const int* species, int count) except -1 nogil:
        cdef int index, node, side
        cdef Place* place
        cdef Place* above
        self.sample += 1
        self.route_count = self.net.leaves
        self.sure_edges = self.optional_count = 0
        for node in range(self.net.size):
            self.places[node].sure, self.places[node].feeders = False, 0
        for index in range(count):
            self.places[species[index]].sure = True
        for index in range(self.net.size - 1):
            node = self.order[index]
            place = &self.places[node]
            for side in range(1 + is_hybrid(self.net, node) if place.sure or place.feeders else 0):
                above = &self.places[self.net.nodes[node].parent[side]]
                if place.sure and not place.bit[side]:
                    above.sure = True
                    self.sure_edges += place.toll[side] > 0
                    continue
                self.optional[self.optional_count] = place.bit[side] or place.feeders
                above.feeders |= self.optional[self.optional_count]
                self.optional_count += place.toll[side] > 0
        return spend(&self.budget, self.net.size, self.control)

    cdef int join(
        self, const Span* spans, const int* children, int count, Span* joined
    ) except -1 nogil:
        self.budget.spent = 0
        if count == 2:
            join_two(self, spans[children[0]], spans[children[1]], joined)
        else:
            join_many(self, spans, children, count, joined)
        return spend(&self.budget, count, self.control)

    cdef bint join_with_trifle(
        self, const Span* spans, const int* children, int count, int edge, Span* joined
    ) except -1 nogil:
        cdef int index
        self.budget.spent = 0
        if edge != NONE:
            self.places[edge >> 1].toll[edge & 1] += 1
        join_many(self, spans, children, count, joined)
        if edge != NONE:
            self.places[edge >> 1].toll[edge & 1] -= 1
        for index in range(joined.first, joined.first + joined.count):
            if self.routes[index].toll % STEP:
                return True
        return False

    cdef bint may_take(self, Span span, int edge) noexcept nogil:
        cdef int index
        for index in range(span.first, span.first + span.count):
            if self.routes[index].taken & self.places[edge >> 1].bit[edge & 1]:
                return True
        return False

    cdef int64_t least_toll(self, Span root) noexcept nogil:
        cdef int64_t least = INT64_MAX
        cdef int index, used
        cdef Route* route
        cdef Route* exit
        for index in range(root.count):
            route = &self.routes[root.first + index]
            exit = &self.places[route.top].exit
            used = self.sure_edges + edges_gained(self, route.taken | exit.taken, 0)
            least = min(least, route.toll + exit.toll - STEP * <int64_t> used)
        return least


cdef inline int trail_words(const Net* net) noexcept nogil:
    return net.size // 64 + 1


cdef inline int edges_gained(Router router, uint64_t taken, uint64_t other) noexcept nogil:
    """How many edges are used with `taken` and not with `other`."""
    cdef int index, gained = 0
    for index in range(router.optional_count):
        gained += (router.optional[index] & taken != 0) & (router.optional[index] & other == 0)
    return gained


cdef inline bint beats(
    Router router, const Route* cheap, const uint64_t* cheap_trail,
    const Route* dear, const uint64_t* dear_trail, int words,
) noexcept nogil:
    """Whether `cheap` saves more than the edges and the trail of `dear` could still be worth."""
    cdef int64_t lead = dear.toll - cheap.toll
    cdef int word
    if lead < 0 or cheap.top != dear.top:
        return False
    for word in range(words):
        lead -= (STEP + 1) * <int64_t> bit_count(dear_trail[word] & ~cheap_trail[word])
    if dear.taken & ~cheap.taken:
        lead -= STEP * <int64_t> edges_gained(router, dear.taken, cheap.taken)
    return lead >= 0


cdef inline int offer(
    Router router, Front* front, Route route, const uint64_t* trail
) except -1 nogil:
    """Adds the route unless another beats it, and drops those that it beats."""
    cdef int index = 0, words = front.words
    cdef uint64_t* other
    spend(&router.budget, 1 + front.count, router.control)
    while index < front.count:
        other = front.trails + index * words
        if beats(router, &front.routes[index], other, &route, trail, words):
            return 0
        if beats(router, &route, trail, &front.routes[index], other, words):
            front.count -= 1
            put(front, index, front.routes[front.count], front.trails + front.count * words)
        else:
            index += 1
    if (index + 1) * sizeof(Route) > capacity_of(front.routes):
        router.arena.reserve(&front.routes, (index + 1) * sizeof(Route))
    if (index + 1) * words * sizeof(uint64_t) >= capacity_of(front.trails):
        router.arena.reserve(&front.trails, ((index + 1) * words + 1) * sizeof(uint64_t))
    put(front, index, route, trail)
    front.count += 1
    return 0


cdef inline void put(Front* front, int index, Route route, const uint64_t* trail) noexcept nogil:
    cdef int word
    front.routes[index] = route
    for word in range(front.words):
        front.trails[index * front.words + word] = trail[word]


cdef inline Front* emptied(Front* front, int words) noexcept nogil:
    front.count, front.words = 0, words
    return front


cdef inline int keep(Router router, const Route* routes, int count, Span* span) except -1 nogil:
    cdef int index
    span[0] = Span(router.route_count, count)
    router.route_count += count
    if router.route_count * sizeof(Route) > capacity_of(router.routes):
        router.arena.reserve(&router.routes, router.route_count * sizeof(Route))
    for index in range(count):
        router.routes[span.first + index] = routes[index]
    return 0


cdef int connect(
    Router router, Front* front, Route route, int node, uint64_t* trail
) except -1 nogil:
    """Offers every way for a lineage at `node` to reach the route's top or its trail.

    The lower of the two moves up. The memory after `trail` is workspace.
    """
    cdef int words = trail_words(router.net)
    cdef Route turned
    cdef int mover, turned_node
    while node != route.top and not trail[node >> 6] >> (node & 63) & 1:
        mover = node if router.places[node].rank < router.places[route.top].rank else route.top
        trail[mover >> 6] |= <uint64_t> 1 << (mover & 63)
        if router.places[mover].bit[1]:
            turned, turned_node = route, node
            move_up(router, &turned, &turned_node, mover, 1)
            memcpy(trail + words, trail, words * sizeof(uint64_t))
            connect(router, front, turned, turned_node, trail + words)
        move_up(router, &route, &node, mover, 0)
    return offer(router, front, route, trail)


cdef inline void move_up(
    Router router, Route* route, int* node, int mover, int side
) noexcept nogil:
    route.toll += router.places[mover].toll[side]
    route.taken |= router.places[mover].bit[side]
    if mover == route.top:
        route.top = router.net.nodes[mover].parent[side]
    else:
        node[0] = router.net.nodes[mover].parent[side]


cdef inline int find_ways(Router router, int first, int second, Span* ways) except -1 nogil:
    cdef int64_t nodes = <int64_t> min(first, second) * router.net.size + max(first, second)
    cdef Meeting* meeting = &router.meetings[nodes & (MEETINGS - 1)]
    cdef Front* front
    if meeting.sample != router.sample or meeting.nodes != nodes:
        front = emptied(&router.fronts[2], 0)
        memset(router.trail, 0, trail_words(router.net) * sizeof(uint64_t))
        connect(router, front, Route(0, 0, first), second, router.trail)
        keep(router, front.routes, front.count, &meeting.ways)
        meeting.sample, meeting.nodes = router.sample, nodes
    ways[0] = meeting.ways
    return 0


cdef inline int join_two(Router router, Span left, Span right, Span* joined) except -1 nogil:
    cdef Front* front = emptied(&router.fronts[0], 0)
    cdef Span ways
    cdef Route route
    cdef int one, two, way
    for one in range(left.first, left.first + left.count):
        for two in range(right.first, right.first + right.count):
            find_ways(router, router.routes[one].top, router.routes[two].top, &ways)
            for way in range(ways.first, ways.first + ways.count):
                route = router.routes[way]
                route.toll += router.routes[one].toll + router.routes[two].toll
                route.taken |= router.routes[one].taken | router.routes[two].taken
                if left.count == right.count == ways.count == 1:
                    return keep(router, &route, 1, joined)
                offer(router, front, route, NULL)
    return keep(router, front.routes, front.count, joined)


cdef int join_many(
    Router router, const Span* spans, const int* children, int count, Span* joined
) except -1 nogil:
    """Children of a polytomy merge wherever they meet: each need only reach the others' trail."""
    cdef int words = trail_words(router.net)
    cdef Front* before
    cdef Front* after = emptied(&router.fronts[0], words)
    cdef Span child = spans[children[0]]
    cdef Route route
    cdef int place, one, two
    memset(router.trail, 0, words * sizeof(uint64_t))
    for two in range(child.first, child.first + child.count):
        offer(router, after, router.routes[two], router.trail)
    for place in range(1, count):
        before, child = after, spans[children[place]]
        after = emptied(&router.fronts[place & 1], words if place < count - 1 else 0)
        for one in range(before.count):
            for two in range(child.first, child.first + child.count):
                route = before.routes[one]
                route.toll += router.routes[two].toll
                route.taken |= router.routes[two].taken
                memcpy(router.trail, before.trails + one * words, words * sizeof(uint64_t))
                connect(router, after, route, router.routes[two].top, router.trail)
    return keep(router, after.routes, after.count, joined)
