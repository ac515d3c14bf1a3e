"""The probability of gene-tree topologies, by recursion from the root over configurations.

A configuration is a set of lineages, each a clade at a place in the network. Its probability does
not depend on the rest of the gene tree, so all trees share it. docs/search.md has the recursion.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.likelihood.product_tape cimport ONE, ZERO, reserve_affordably
from phylonet_py._core.support.bits cimport prefetch
from phylonet_py._core.support.rng cimport mix
from phylonet_py._core.likelihood.transitions cimport pairs

cdef enum:
    CONFIGURATIONS_PER_STEP = 1 << 16  # between polls, and per step of progress
    BOTH_SIDES = 3
    STAMPS = 255
    CACHED_SLOTS = 1 << 15


cdef struct Sum:
    # As large as a Lineage, so that the stack can hold either.
    int value
    bint is_own  # whether the value was made for this sum, so that terms may be added to it


cdef class Histories:
    def __cinit__(
        self, CladeSplits clades not None, ProductTape tape not None, Control control not None
    ):
        self.arena = tape.arena
        self.control = control
        self.clades = clades
        self.tape = tape
        self.ancestry = Ancestry()
        cdef size_t most = clades.most_tips
        self.merger = <int*> self.arena.take((most + 2) * sizeof(int))
        grow_known(self)

    cdef int restart(self, const Net* net) except -1 nogil:
        cdef int rank, side, node, edge, child
        self.net = net
        self.ancestry.load(net, self.clades.species_count)
        self.arena.reserve(&self.species_below, net.size * sizeof(uint64_t))
        self.arena.reserve(&self.ways, 2 * net.size * sizeof(Way))
        cdef uint64_t* below = self.species_below
        for rank in range(net.size):
            node = self.ancestry.order[rank]
            below[rank] = self.clades.species[node] if node < self.clades.species_count else 0
            for side in range(2):
                edge = net.nodes[node].below[side]
                if edge != NONE:
                    below[rank] |= below[self.ancestry.rank[edge >> 1]]
        for rank in range(net.size):
            node = self.ancestry.order[rank]
            for side in range(2):
                edge = net.nodes[node].below[side]
                self.ways[2 * rank + side] = Way(NONE, 0)
                if edge != NONE:
                    child = self.ancestry.rank[edge >> 1]
                    self.ways[2 * rank + side] = Way(3 * child + 1 + (edge & 1), below[child])
        for node in range(2, self.clades.most_tips + 1):
            self.merger[node] = self.tape.constant(1 / pairs(node))
        # Along one path of the recursion each edge, node and coalescence takes a frame, and each
        # look for independent parts two.
        cdef size_t frames = 12 * net.size + 5 * self.clades.most_tips + 4
        self.arena.reserve(&self.stack, frames * self.clades.most_tips * sizeof(Lineage))
        self.known_count = self.rows_used = 0
        self.stamp = self.stamp % STAMPS + 1
        if self.stamp == 1:
            memset(self.known, 0, self.known_slots * sizeof(Known))
        return 0

    cdef int gene_tree(self, int clade) except -1 nogil:
        self.stack[0] = Lineage(clade, 3 * (self.net.size - 1) + 1)
        self.free = self.stack + self.clades.most_tips
        return above_root(self, self.stack, 1, key_of(self.stack, 1))


cdef int probability(Histories self, Lineage* lineages, int count) except -1 nogil:
    """The array has room for every tip of its lineages, and is left as it was."""
    if count == 0:
        return ONE
    cdef int index, top = 0, bottom = lineages[0].place
    for index in range(count):
        top = max(top, lineages[index].place)
        bottom = min(bottom, lineages[index].place)
    if top != bottom:
        return by_independent_parts(self, lineages, count, top)
    return of_one_part(self, lineages, count, top, key_of(lineages, count))


cdef inline int of_one_part(
    Histories self, Lineage* lineages, int count, int top, Key key
) except -1 nogil:
    if count == 1 and is_certain(self, lineages[0]):
        return ONE
    if top % 3:
        return down_edge(self, lineages, count, top, key)
    return down_node(self, lineages, count, top, key)


cdef inline bint is_certain(Histories self, Lineage lineage) noexcept nogil:
    """Whether this is a lone tip at a place that all its paths pass."""
    if lineage.clade >= self.clades.species_count:
        return False
    cdef int rank = self.ancestry.rank[lineage.clade], target = lineage.place // 3
    if lineage.place % 3 and self.ancestry.places[target].parent[1] != NONE:
        return False
    while rank < target:
        rank = self.ancestry.places[rank].dominator
    return rank == target


cdef int by_independent_parts(
    Histories self, const Lineage* lineages, int count, int top
) except -1 nogil:
    """Lineages that cannot have met those at the top place are a factor of their own."""
    cdef Lineage* part = self.free
    cdef Lineage* rest = part + self.clades.most_tips
    cdef int index, joined = 0, left = 0, checked = 0
    cdef const uint64_t* below = self.species_below
    cdef const uint64_t* species = &self.clades.species[0]
    cdef uint64_t ours, under_ours, under_theirs
    cdef Lineage other
    cdef bint meets
    for index in range(count):
        meets = lineages[index].place == top
        part[joined] = rest[left] = lineages[index]
        joined, left = joined + meets, left + (not meets)
    while checked < joined and left:
        under_ours = below[<unsigned> part[checked].place // 3]
        ours, count, left = species[part[checked].clade] & under_ours, left, 0
        for index in range(count):
            other = rest[index]
            under_theirs = below[<unsigned> other.place // 3]
            meets = (under_theirs & ours != 0) & (
                under_theirs & under_ours & species[other.clade] != 0
            )
            part[joined] = rest[left] = other
            joined, left = joined + meets, left + (not meets)
        checked += 1
    cdef Key key = key_of(part, joined)
    prefetch(home_of(self, key.first))
    self.free = rest + self.clades.most_tips
    cdef int second = probability(self, rest, left)
    cdef int first = ZERO if second == ZERO else of_one_part(self, part, joined, top, key)
    self.free = part
    if first == ONE or second == ONE:
        return second if first == ONE else first
    return self.tape.add_product(ZERO, first, second)


cdef inline int ways_down(Histories self, int clade, int rank) noexcept nogil:
    """A bit for each child of the node that can hold the clade. A leaf holds only its own tips."""
    cdef const Way* ways = self.ways + 2 * rank
    if ways[0].place == NONE:
        return clade == self.ancestry.order[rank]
    cdef uint64_t species = self.clades.species[clade]
    return (not species & ~ways[0].species) | (not species & ~ways[1].species) << 1


cdef int down_node(Histories self, Lineage* lineages, int count, int top, Key key) except -1 nogil:
    """Only a configuration with a choice is remembered: the others are quicker to redo."""
    cdef const Way* ways = self.ways + 2 * (top // 3)
    cdef Lineage* lowered = self.free
    cdef int index, sides, value, left = 0
    cdef bint has_choice = False
    for index in range(count):
        lowered[left] = lineages[index]
        if lineages[index].place == top:
            sides = ways_down(self, lineages[index].clade, top // 3)
            if not sides:
                return ZERO
            has_choice |= sides == BOTH_SIDES
            if sides != BOTH_SIDES:
                lowered[left].place = ways[sides >> 1].place
        left += lowered[left].place != NONE
    cdef Sum total = Sum(ZERO, False)
    self.free = lowered + self.clades.most_tips
    if has_choice:
        value = recalled(self, key)
        if value == NONE:
            each_descent(self, lowered, left, top, 0, &total)
            value = remember(self, key, total.value)
    else:
        value = probability(self, lowered, left)
    self.free = lowered
    return value


cdef int each_descent(
    Histories self, Lineage* lineages, int count, int top, int index, Sum* total
) except -1 nogil:
    """Adds every way for the lineages from `index` on that are still at `top` to pick a child."""
    while index < count and lineages[index].place != top:
        index += 1
    cdef int side
    if index == count:
        return add(self, total, probability(self, lineages, count))
    for side in range(2):
        lineages[index].place = self.ways[2 * (top // 3) + side].place
        each_descent(self, lineages, count, top, index + 1, total)
    lineages[index].place = top
    return 0


cdef inline int add(Histories self, Sum* total, int term) except -1 nogil:
    """A sum of one term is that term, and takes nothing on the tape."""
    if term == ZERO:
        return 0
    if total.value == ZERO:
        total.value = term
        return 0
    if not total.is_own:
        total[0] = Sum(self.tape.add_product(ZERO, total.value, ONE), True)
    self.tape.add_product(total.value, term, ONE)
    return 0


cdef int above_root(Histories self, Lineage* lineages, int count, Key key) except -1 nogil:
    """Above the root every coalescence happens sooner or later, so they need not be counted."""
    cdef int value = recalled(self, key)
    if value != NONE:
        return value
    cdef Sum deeper = Sum(ZERO, False)
    cdef Lineage whole
    cdef int index, split
    for index in range(count):
        whole = lineages[index]
        for split in range(
            self.clades.first_split[whole.clade], self.clades.first_split[whole.clade + 1]
        ):
            value = above_root(
                self, lineages, count + 1, undo(self, lineages, count, index, whole, split, key)
            )
            add(self, &deeper, value)
        lineages[index] = whole
    value = at_bottom(self, lineages, count, lineages[0].place)
    if deeper.value != ZERO:
        value = self.tape.add_product(
            self.tape.add_product(ZERO, value, ONE), self.merger[count + 1], deeper.value
        )
    return remember(self, key, value)


cdef int down_edge(Histories self, Lineage* lineages, int count, int top, Key key) except -1 nogil:
    cdef int row = recalled(self, key), total = ZERO
    if row != NONE and self.rows[row - 1] != NONE:
        return self.rows[row - 1]
    cdef int index, histories, leaving = 0, tips = 0
    cdef int edge = 2 * self.ancestry.order[top // 3] + top % 3 - 1
    for index in range(count):
        if lineages[index].place == top:
            leaving += 1
            tips += self.clades.tips[lineages[index].clade]
    row = undone(self, lineages, count, top, tips - leaving, key)
    for index in range(tips - leaving + 1):
        histories = self.rows[row + index]
        if histories != ZERO:
            total = self.tape.add_product(
                total, self.tape.crossing(edge, leaving + index, leaving), histories
            )
    self.rows[row - 1] = total
    return total


cdef int undone(
    Histories self, Lineage* lineages, int count, int top, int mergers, Key key
) except -1 nogil:
    """A row whose j-th value sums, over the orders in which j coalescences on the edge can be
    undone, the probability of the lineages that then stand at the bottom of the edge."""
    cdef int row = recalled(self, key)
    if row != NONE:
        return row
    row = self.rows_used + 1
    self.rows_used += mergers + 2
    reserve_affordably(self.arena, &self.rows, self.rows_used * sizeof(int))
    if mergers:
        prefetch_undone(self, lineages, count, top, key)
    cdef int index, split, deeper, j, value = at_bottom(self, lineages, count, top)
    cdef Lineage whole
    cdef Sum* sums = <Sum*> memset(self.free, 0, mergers * sizeof(Sum))
    self.free += mergers
    for index in range(count if mergers else 0):
        whole = lineages[index]
        if whole.place != top:
            continue
        for split in range(
            self.clades.first_split[whole.clade], self.clades.first_split[whole.clade + 1]
        ):
            deeper = undone(
                self, lineages, count + 1, top, mergers - 1,
                undo(self, lineages, count, index, whole, split, key),
            )
            for j in range(mergers):
                add(self, &sums[j], self.rows[deeper + j])
        lineages[index] = whole
    self.free -= mergers
    self.rows[row - 1], self.rows[row] = NONE, value
    for j in range(mergers):
        self.rows[row + j + 1] = sums[j].value
    return remember(self, key, row)


cdef inline void prefetch_undone(
    Histories self, const Lineage* lineages, int count, int top, Key key
) noexcept nogil:
    """Waiting for the entries of a large table would take a third of the time."""
    cdef Lineage[2] halves
    cdef int index, split
    for index in range(count if self.known_slots > CACHED_SLOTS else 0):
        split = self.clades.first_split[lineages[index].clade]
        if lineages[index].place == top and self.clades.tips[lineages[index].clade] > 1:
            prefetch(home_of(self, undo(self, halves, 1, 0, lineages[index], split, key).first))


cdef inline Key undo(
    Histories self, Lineage* lineages, int count, int index, Lineage whole, int split, Key key
) noexcept nogil:
    """Puts the two halves of `whole` at `index` and at `count`, and gives the new key."""
    lineages[index] = Lineage(self.clades.splits[split, 0], whole.place)
    lineages[count] = Lineage(self.clades.splits[split, 1], whole.place)
    cdef Key gone = part_of_key(whole)
    cdef Key left = part_of_key(lineages[index]), right = part_of_key(lineages[count])
    return Key(
        key.first - gone.first + left.first + right.first,
        key.second - gone.second + left.second + right.second,
    )


cdef int at_bottom(Histories self, const Lineage* lineages, int count, int top) except -1 nogil:
    cdef Lineage* lowered = self.free
    cdef int index
    for index in range(count):
        lowered[index] = lineages[index]
        if lineages[index].place == top:
            if not ways_down(self, lineages[index].clade, top // 3):
                return ZERO
            lowered[index].place -= top % 3
    self.free = lowered + self.clades.most_tips
    cdef int value = probability(self, lowered, count)
    self.free = lowered
    return value


cdef inline Key part_of_key(Lineage lineage) noexcept nogil:
    cdef uint64_t word = mix((<uint64_t> lineage.clade + 1) << 32 | lineage.place)
    return Key(word, word * (word >> 29 | 1))


cdef inline Key key_of(const Lineage* lineages, int count) noexcept nogil:
    cdef Key part, key = Key(0, 0)
    cdef int index
    for index in range(count):
        part = part_of_key(lineages[index])
        key = Key(key.first + part.first, key.second + part.second)
    return key


cdef inline uint32_t mark_of(Histories self, Key key) noexcept nogil:
    return <uint32_t> (key.second >> 32) & ~STAMPS | self.stamp


cdef inline bint is_used(Histories self, const Known* known) noexcept nogil:
    return known.mark & STAMPS == self.stamp


cdef inline Known* home_of(Histories self, size_t slot) noexcept nogil:
    return &self.known[slot & (self.known_slots - 1)]


cdef inline Known* slot_of(Histories self, uint64_t first, uint32_t mark) noexcept nogil:
    cdef size_t slot = first
    cdef Known* known = home_of(self, slot)
    while is_used(self, known) and (known.first != first or known.mark != mark):
        slot += 1
        known = home_of(self, slot)
    return known


cdef inline int recalled(Histories self, Key key) noexcept nogil:
    cdef const Known* known = slot_of(self, key.first, mark_of(self, key))
    return known.found if is_used(self, known) else NONE


cdef int remember(Histories self, Key key, int found) except -1 nogil:
    if 2 * self.known_count > self.known_slots:
        grow_known(self)
    slot_of(self, key.first, mark_of(self, key))[0] = Known(key.first, mark_of(self, key), found)
    self.known_count += 1
    if self.known_count % CONFIGURATIONS_PER_STEP == 0:
        self.control.count_step()
        self.control.poll()
    return found


cdef int grow_known(Histories self) except -1 nogil:
    cdef Known* old = self.known
    cdef Known* larger = NULL
    cdef size_t slot, old_slots = self.known_slots, slots = max(2 * self.known_slots, 256)
    reserve_affordably(self.arena, &larger, slots * sizeof(Known))
    self.known = <Known*> memset(larger, 0, slots * sizeof(Known))
    self.known_slots = slots
    for slot in range(old_slots):
        if is_used(self, &old[slot]):
            slot_of(self, old[slot].first, old[slot].mark)[0] = old[slot]
        if slot % (16 * CONFIGURATIONS_PER_STEP) == 0:
            self.control.check()
    self.arena.release(old)
    return 0
