"""Every way for the lineages of a timed gene tree to pass through one blob of a network."""

cimport cython
from libc.math cimport INFINITY, log
from libc.string cimport memset

from phylonet_py._core.likelihood.height_profile cimport Parting
from phylonet_py._core.likelihood.log_sums cimport LogSum, add_log, empty_sum, log_of
from phylonet_py._core.likelihood.timed_trees cimport Coalescence, Lineage, holds
from phylonet_py._core.network.net cimport NONE, children_first, is_hybrid
from phylonet_py._core.support.bits cimport bit_count

from phylonet_py.errors import LimitError

cdef enum:
    MOST_CHOICES = 24  # a tree may have 2 ** this many routings through one blob
    POLL_WORK = 100_000


cdef int refuse_work() except -1 with gil:
    raise LimitError(
        "The lineages of one gene tree have too many routes through these reticulations: the "
        f"likelihood with branch lengths sums over at most {1 << MOST_CHOICES:,}."
    )


@cython.final
cdef class TimedRoutings:
    def __cinit__(self, TimedTrees data not None, Control control not None):
        self.arena, self.data, self.control = Arena(), data, control
        self.profile = HeightProfile(data)

    cdef int load(self, const Net* net) except -1 nogil:
        cdef int words = self.data.words
        cdef int rank, node, side, edge, word
        self.net = net
        self.arena.reserve(&self.sites, net.size * sizeof(Site))
        self.arena.reserve(&self.order, 2 * net.size * sizeof(int))
        self.arena.reserve(&self.members, net.size * sizeof(int))
        self.arena.reserve(&self.under, net.size * words * sizeof(uint64_t))
        self.arena.reserve(&self.carried, (2 * net.size + 1) * words * sizeof(uint64_t))
        self.arena.reserve(&self.groups, net.size * 64 * words * sizeof(void*))
        memset(self.sites, 0, net.size * sizeof(Site))
        memset(self.under, 0, net.size * words * sizeof(uint64_t))
        memset(self.carried, 0, words * sizeof(uint64_t))
        children_first(net, self.order)
        for word in range(self.data.species_count * words):
            self.under[word] = self.data.slots[word]
        for rank in range(net.size):
            node = self.order[rank]
            self.sites[node].rank = rank
            for side in range(2):
                edge = net.nodes[node].below[side]
                for word in range(0 if edge == NONE else words):
                    self.under[node * words + word] |= self.under[(edge >> 1) * words + word]
        find_blobs(net, self.order, self.sites)
        return 0

    cdef int sum_blob(self, int blob, double* factors) except -1 nogil:
        cdef int index
        self.free_node = NONE
        enter_blob(self, blob, self.sites[blob].height)
        for index in range(self.data.count):
            factors[index] = pass_tree(self, index)
        return 0

    cdef int trace(self, int node, double low, double high) except -1 nogil:
        cdef int index, blob = self.sites[node].blob
        self.free_node, self.sites[node].height = node, low
        enter_blob(self, blob, high if node == blob else self.sites[blob].height)
        self.profile.begin(is_hybrid(self.net, node), low, high)
        for index in range(self.data.count):
            pass_tree(self, index)
            self.profile.end_tree(index)
        return 0


cdef void find_blobs(const Net* net, const int* order, Site* sites) noexcept nogil:
    """Each second parent closes one cycle in the tree of first parents."""
    cdef int rank, node, lower, upper
    for node in range(net.size):
        sites[node].blob = node
    for node in range(net.size):
        lower, upper = node, net.nodes[node].parent[1]
        while upper != NONE and lower != upper:
            if sites[lower].rank > sites[upper].rank:
                lower, upper = upper, lower
            sites[lower].blob = NONE
            lower = net.nodes[lower].parent[0]
    for rank in range(net.size - 1, -1, -1):
        node = order[rank]
        if sites[node].blob == NONE:
            sites[node].blob = sites[net.nodes[node].parent[0]].blob
            sites[node].on_cycle = sites[sites[node].blob].on_cycle = True


cdef void enter_blob(TimedRoutings routings, int blob, double summit) noexcept nogil:
    """In order of height, impossible routings show early."""
    cdef Site* sites = routings.sites
    cdef int* members = routings.members
    cdef int rank, node, place, count = 0
    for rank in range(sites[blob].rank + 1):
        node, place = routings.order[rank], count
        if sites[node].blob == blob:
            while place and sites[members[place - 1]].height > sites[node].height:
                members[place] = members[place - 1]
                place -= 1
            members[place] = node
            count += 1
    routings.member_count, routings.summit = count, summit
    for place in range(count):
        if is_hybrid(routings.net, members[place]):
            sites[members[place]].reunion = reunion_height(routings, place)


cdef double reunion_height(TimedRoutings routings, int hybrid_place) noexcept nogil:
    cdef Site* sites = routings.sites
    cdef int place, node, side
    for place in range(hybrid_place, routings.member_count):
        sites[routings.members[place]].reached = 0
    for place in range(hybrid_place, routings.member_count - 1):
        node = routings.members[place]
        if sites[node].reached == 3:
            return sites[node].height
        for side in range(1 + is_hybrid(routings.net, node)):
            sites[routings.net.nodes[node].parent[side]].reached |= (
                1 << side if place == hybrid_place else sites[node].reached
            )
    return sites[routings.members[routings.member_count - 1]].height


cdef inline uint64_t* set_on(TimedRoutings routings, int edge) noexcept nogil:
    return routings.carried + (edge + 1) * routings.data.words


cdef double pass_tree(TimedRoutings routings, int index) except? 1 nogil:
    cdef int words = routings.data.words
    cdef int place, node, side, edge, word
    cdef const uint64_t* present = routings.data.trees[index].lineages[0].alleles
    routings.tree, routings.work = &routings.data.trees[index], 0
    for place in range(routings.member_count):
        node = routings.members[place]
        for side in range(2):
            edge = routings.net.nodes[node].below[side]
            for word in range(0 if edge == NONE else words):
                set_on(routings, edge)[word] = (
                    routings.under[(edge >> 1) * words + word] & present[word]
                )
    cdef double total = onward(routings, 0, 0)
    routings.unpolled += 1 + routings.work
    if routings.unpolled > POLL_WORK:
        routings.unpolled = 0
        routings.control.poll()
    return total


cdef inline bint follow(
    TimedRoutings routings, const uint64_t* left, const uint64_t* right, double height,
    Parting* parting,
) noexcept nogil:
    """Follows two sets of alleles up to `height`. False if either coalesces with anything else."""
    cdef const Coalescence* event = routings.tree.coalescences
    cdef int word, on_left = 0, on_right = 0
    cdef bint is_left, is_right
    cdef double shared = 0
    for word in range(routings.data.words):
        on_left += bit_count(left[word])
        on_right += bit_count(right[word])
    while event.time < height:
        is_left, is_right = holds(left, event.left), holds(right, event.left)
        if is_left != holds(left, event.right) or is_right != holds(right, event.right):
            return False
        shared += (is_left * on_right + is_right * on_left) * event.time
        on_left -= is_left
        on_right -= is_right
        event += 1
    shared += height * on_left * on_right
    parting[0] = Parting(left, right, on_left, on_right, shared, event)
    return True


cdef double onward(TimedRoutings routings, int first, double before) except? 1 nogil:
    """The log sum over routings through the members from `first` on.

    `before` is the log weight of the routing so far, which only the profile needs.
    """
    cdef const uint64_t* left
    cdef const uint64_t* right
    cdef Parting parting
    cdef double gained = 0
    cdef int place, node, word
    for place in range(first, routings.member_count):
        node = routings.members[place]
        if is_hybrid(routings.net, node):
            return gained + choose_parents(routings, place, before + gained)
        left = set_on(routings, routings.net.nodes[node].below[0])
        right = set_on(routings, routings.net.nodes[node].below[1])
        if not follow(routings, left, right, routings.sites[node].height, &parting):
            return -INFINITY
        for word in range(routings.data.words):
            set_on(routings, 2 * node)[word] = left[word] | right[word]
        gained += parting.shared_time
        if node == routings.free_node:
            routings.profile.add(&parting, before + gained + onward(routings, place + 1, 0))
            return -INFINITY
    return gained


cdef double choose_parents(TimedRoutings routings, int place, double before) except? 1 nogil:
    """Lineages that coalesce before the two sides can meet again take one parent, as a group.

    Those that coalesce nowhere in the blob are alike, so only their number on each side counts.
    """
    cdef int node = routings.members[place], words = routings.data.words
    cdef const Site* site = &routings.sites[node]
    cdef const uint64_t* entering = set_on(routings, routings.net.nodes[node].below[0])
    cdef uint64_t* left = set_on(routings, 2 * node)
    cdef uint64_t* right = set_on(routings, 2 * node + 1)
    cdef const uint64_t** active = routings.groups + place * 64 * words
    cdef const uint64_t** idle = active + 64 * words - 1  # grows downwards
    cdef const Lineage* lineage
    cdef int index, word, choice, moved, active_count = 0, idle_count = 0
    for index in range(2 * routings.tree.tips - 1):
        lineage = &routings.tree.lineages[index]
        if not lineage.born < site.reunion <= lineage.dies:
            continue
        if overlap(lineage.alleles, entering, words):
            if lineage.born < site.height and lineage.dies >= routings.summit:
                idle[-idle_count] = lineage.alleles
                idle_count += 1
            else:
                active[active_count] = lineage.alleles
                active_count += 1
    if active_count > MOST_CHOICES:
        refuse_work()

    cdef LogSum total = empty_sum()
    cdef double log_ways
    for choice in range(1 << active_count):
        for word in range(words):
            right[word] = 0
            for index in range(active_count):
                right[word] |= active[index][word] if choice >> index & 1 else 0
        log_ways = 0
        for moved in range(idle_count + 1):
            for word in range(words):
                right[word] |= idle[1 - moved][word] if moved else 0
                right[word] &= entering[word]
                left[word] = entering[word] & ~right[word]
            if moved and 2 * moved != idle_count + 1:
                log_ways += log((idle_count + 1.0 - moved) / moved)
            add_log(&total, log_ways + part(routings, place, before + log_ways))
    return log_of(&total)


cdef inline bint overlap(const uint64_t* one, const uint64_t* other, int words) noexcept nogil:
    cdef int word
    for word in range(words):
        if one[word] & other[word]:
            return True
    return False


cdef inline double part(TimedRoutings routings, int place, double before) except? 1 nogil:
    """As `onward`, from a reticulation whose two sets are chosen."""
    cdef int node = routings.members[place]
    cdef const Site* site = &routings.sites[node]
    cdef Parting parting
    routings.work += 1
    if routings.work % POLL_WORK == 0:
        routings.control.poll()
        if routings.work > 1 << MOST_CHOICES:
            refuse_work()
    if not follow(
        routings, set_on(routings, 2 * node), set_on(routings, 2 * node + 1), site.height, &parting
    ):
        return -INFINITY
    cdef double gained = -parting.shared_time
    if node == routings.free_node:
        routings.profile.add(&parting, before + gained + onward(routings, place + 1, 0))
        return -INFINITY
    if parting.on_left:
        gained += parting.on_left * site.log_gamma[0]
    if parting.on_right:
        gained += parting.on_right * site.log_gamma[1]
    return gained + onward(routings, place + 1, before + gained)
