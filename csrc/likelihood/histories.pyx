"""The probability of gene-tree topologies, by recursion from the root over configurations.

A configuration is a set of lineages, each a clade at a place in the network. Its probability does
not depend on the rest of the gene tree, so all trees share it. docs/search.md has the recursion.
"""

from libc.string cimport memset

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.likelihood.product_tape cimport ONE, ZERO, reserve_affordably
from phylonet_py._core.support.rng cimport mix
from phylonet_py._core.likelihood.transitions cimport pairs

cdef enum:
    CONFIGURATIONS_PER_STEP = 1 << 16  # between polls, and per step of progress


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
        cdef int rank, side, node, edge
        self.net = net
        self.ancestry.load(net, self.clades.species_count)
        self.arena.reserve(&self.species_below, net.size * sizeof(uint64_t))
        cdef uint64_t* below = self.species_below
        for rank in range(net.size):
            node = self.ancestry.order[rank]
            below[rank] = self.clades.species[node] if node < self.clades.species_count else 0
            for side in range(2):
                edge = net.nodes[node].below[side]
                if edge != NONE:
                    below[rank] |= below[self.ancestry.rank[edge >> 1]]
        for node in range(2, self.clades.most_tips + 1):
            self.merger[node] = self.tape.constant(1 / pairs(node))
        # Along one path of the recursion each edge and leaf takes a frame, and each product two.
        cdef size_t frames = 3 * net.size + 2 * self.clades.most_tips + 4
        self.arena.reserve(&self.stack, frames * self.clades.most_tips * sizeof(Lineage))
        self.known_count = self.rows_used = 0
        self.stamp = self.stamp % 2000000000 + 1
        if self.stamp == 1:
            memset(self.known, 0, self.known_slots * sizeof(Known))
        return 0

    cdef int gene_tree(self, int clade) except -1 nogil:
        self.stack[0] = Lineage(clade, 3 * (self.net.size - 1) + 1)
        self.free = self.stack + self.clades.most_tips
        return probability(self, self.stack, 1)


cdef int probability(Histories self, Lineage* lineages, int count) except -1 nogil:
    """The array has room for every tip of its lineages, and is left as it was."""
    if count == 0:
        return ONE
    if count == 1 and is_certain(self, lineages[0]):
        return ONE
    cdef Key key = key_of(lineages, count)
    cdef Known* known = slot_of(self, key)
    if known.stamp == self.stamp and known.value != NONE:
        return known.value
    cdef int index, top = 0
    for index in range(count):
        top = max(top, lineages[index].place)
    cdef int value = by_independent_parts(self, lineages, count, top)
    if value == NONE and top % 3:
        value = down_edge(self, lineages, count, top)
    elif value == NONE:
        value = down_node(self, lineages, count, top)
    entry(self, key).value = value
    return value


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
) except -2 nogil:
    """A product, if some lineages cannot have met those at the top place; otherwise NONE."""
    cdef Lineage* part = self.free
    cdef Lineage* rest = part + self.clades.most_tips
    cdef int index, joined = 0, left = 0, checked = 0
    cdef uint64_t common
    for index in range(count):
        if lineages[index].place == top:
            part[joined] = lineages[index]
            joined += 1
        else:
            rest[left] = lineages[index]
            left += 1
    while checked < joined and left:
        for index in range(left - 1, -1, -1):
            common = self.species_below[part[checked].place // 3]
            common &= self.species_below[rest[index].place // 3]
            if common & self.clades.species[part[checked].clade]:
                if common & self.clades.species[rest[index].clade]:
                    part[joined] = rest[index]
                    joined += 1
                    left -= 1
                    rest[index] = rest[left]
        checked += 1
    if left == 0:
        return NONE
    self.free = rest + self.clades.most_tips
    cdef int second = probability(self, rest, left)
    cdef int first = ZERO if second == ZERO else probability(self, part, joined)
    self.free = part
    if first == ONE or second == ONE:
        return second if first == ONE else first
    return self.tape.add_product(ZERO, first, second)


cdef int down_node(Histories self, Lineage* lineages, int count, int top) except -1 nogil:
    cdef int index, node = self.ancestry.order[top // 3]
    if node >= self.net.leaves:
        return each_descent(self, lineages, count, top, 0, NONE)
    cdef Lineage* rest = self.free
    cdef int left = 0
    for index in range(count):
        if lineages[index].place != top:
            rest[left] = lineages[index]
            left += 1
        elif lineages[index].clade != node:
            return ZERO
    self.free = rest + self.clades.most_tips
    index = probability(self, rest, left)
    self.free = rest
    return index


cdef int each_descent(
    Histories self, Lineage* lineages, int count, int top, int index, int total
) except -1 nogil:
    """Adds to `total` every way for the lineages from `index` on to have come from a child.

    A `total` of NONE means that no choice has come up, so the one way needs no sum.
    """
    while index < count and lineages[index].place != top:
        index += 1
    cdef int side, edge, ways = 0
    if index == count:
        side = probability(self, lineages, count)
        return side if total == NONE else self.tape.add_product(total, side, ONE)
    cdef int[2] places
    for side in range(2):
        edge = self.net.nodes[self.ancestry.order[top // 3]].below[side]
        if edge == NONE:
            continue
        places[ways] = 3 * self.ancestry.rank[edge >> 1] + 1 + (edge & 1)
        if not self.clades.species[lineages[index].clade] & ~self.species_below[places[ways] // 3]:
            ways += 1
    if total == NONE and ways != 1:
        total = ZERO
    for side in range(ways):
        lineages[index].place = places[side]
        total = each_descent(self, lineages, count, top, index + 1, total)
    lineages[index].place = top
    return total


cdef int down_edge(Histories self, Lineage* lineages, int count, int top) except -1 nogil:
    cdef int index, leaving = 0, tips = 0, total = ZERO
    cdef int node = self.ancestry.order[top // 3]
    for index in range(count):
        if lineages[index].place == top:
            leaving += 1
            tips += self.clades.tips[lineages[index].clade]
    cdef int row = undone(self, lineages, count, top, leaving, tips - leaving)
    cdef int crossing = ONE
    for index in range(tips - leaving + 1):
        if self.rows[row + index] != ZERO:
            if node != self.net.root:
                crossing = self.tape.crossing(2 * node + top % 3 - 1, leaving + index, leaving)
            total = self.tape.add_product(total, crossing, self.rows[row + index])
    return total


cdef int undone(
    Histories self, Lineage* lineages, int count, int top, int here, int mergers
) except -1 nogil:
    """A row whose j-th value sums the ways to undo j coalescences on the edge, each with its
    chance and the probability of the lineages that then stand at the bottom of the edge."""
    cdef Key key = key_of(lineages, count)
    cdef Known* known = slot_of(self, key)
    if known.stamp == self.stamp and known.undone != NONE:
        return known.undone
    cdef int index, split, clade, deeper, j, value, row = self.rows_used
    self.rows_used += mergers + 1
    reserve_affordably(self.arena, &self.rows, self.rows_used * sizeof(int))
    memset(self.rows + row, 0, (mergers + 1) * sizeof(int))

    value = at_bottom(self, lineages, count, top)
    self.rows[row] = value
    for index in range(count):
        clade = lineages[index].clade
        if lineages[index].place != top:
            continue
        for split in range(self.clades.first_split[clade], self.clades.first_split[clade + 1]):
            lineages[index].clade = self.clades.splits[split, 0]
            lineages[count] = Lineage(self.clades.splits[split, 1], top)
            deeper = undone(self, lineages, count + 1, top, here + 1, mergers - 1)
            for j in range(mergers):
                if self.rows[deeper + j] != ZERO:
                    self.rows[row + j + 1] = self.tape.add_product(
                        self.rows[row + j + 1], self.merger[here + 1], self.rows[deeper + j]
                    )
        lineages[index].clade = clade
    entry(self, key).undone = row
    return row


cdef int at_bottom(Histories self, const Lineage* lineages, int count, int top) except -1 nogil:
    cdef Lineage* lowered = self.free
    cdef int index
    for index in range(count):
        lowered[index] = lineages[index]
        if lineages[index].place == top:
            lowered[index].place -= top % 3
    self.free = lowered + self.clades.most_tips
    cdef int value = probability(self, lowered, count)
    self.free = lowered
    return value


cdef inline Key key_of(const Lineage* lineages, int count) noexcept nogil:
    cdef Key key = Key(0, 0)
    cdef uint64_t word
    cdef int index
    for index in range(count):
        word = mix((<uint64_t> lineages[index].clade + 1) << 32 | lineages[index].place)
        key.first += word
        key.second += word * (word >> 29 | 1)
    return key


cdef inline Known* slot_of(Histories self, Key key) noexcept nogil:
    cdef size_t slot = key.first
    cdef Known* known
    while True:
        known = &self.known[slot & (self.known_slots - 1)]
        if known.stamp != self.stamp:
            return known
        if known.key.first == key.first and known.key.second == key.second:
            return known
        slot += 1


cdef Known* entry(Histories self, Key key) except NULL nogil:
    if 2 * self.known_count > self.known_slots:
        grow_known(self)
    cdef Known* known = slot_of(self, key)
    if known.stamp != self.stamp:
        known[0] = Known(key, self.stamp, NONE, NONE)
        self.known_count += 1
        if self.known_count % CONFIGURATIONS_PER_STEP == 0:
            self.control.count_step()
            self.control.poll()
    return known


cdef int grow_known(Histories self) except -1 nogil:
    cdef Known* old = self.known
    cdef Known* larger = NULL
    cdef size_t slot, old_slots = self.known_slots, slots = max(2 * self.known_slots, 256)
    reserve_affordably(self.arena, &larger, slots * sizeof(Known))
    self.known = <Known*> memset(larger, 0, slots * sizeof(Known))
    self.known_slots = slots
    for slot in range(old_slots):
        if old[slot].stamp == self.stamp:
            slot_of(self, old[slot].key)[0] = old[slot]
        if slot % (16 * CONFIGURATIONS_PER_STEP) == 0:
            self.control.check()
    self.arena.release(old)
    return 0
