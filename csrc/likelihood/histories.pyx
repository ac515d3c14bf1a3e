"""The probability of gene-tree topologies, by recursion from the root over configurations.

A configuration is a set of lineages, each a clade at a place in the network. Its probability does
not depend on the rest of the gene tree, so all trees share it. docs/search.md has the recursion.
"""

from libc.string cimport memcpy, memset

from phylonet_py._core.likelihood.configurations cimport UNKNOWN, expect, plus, recalled
from phylonet_py._core.likelihood.product_tape cimport ONE, ZERO, reserve_affordably
from phylonet_py._core.likelihood.transitions cimport pairs
from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.support.control cimport Control
from phylonet_py._core.support.rng cimport mix

cdef enum:
    CACHED_SLOTS = 1 << 15


cdef struct Groups:
    # At different places.
    const Group** each
    int count


cdef struct Sum:
    int value
    bint is_own  # whether the value was made for this sum, so that terms may be added to it


cdef class Histories:
    def __cinit__(
        self, CladeSplits splits not None, ProductTape tape not None, Control control not None
    ):
        cdef int clade, count = splits.tips.shape[0]
        self.arena, self.splits, self.tape = tape.arena, splits, tape
        self.ancestry = Ancestry()
        self.known = Configurations(self.arena, control)
        self.merger = <int*> self.arena.take((splits.most_tips + 2) * sizeof(int))
        self.clades = <Clade*> self.arena.take((count + 1) * sizeof(Clade))
        for clade in range(count):
            self.clades[clade].key = Key(mix(clade + 1), mix(~clade))
            self.clades[clade].species = splits.species[clade]
            self.clades[clade].tips = splits.tips[clade]
            self.clades[clade + 1].first_split = splits.first_split[clade + 1]

    cdef int restart(self, const Net* net) except -1 nogil:
        cdef int rank, side, node, edge, place
        cdef uint64_t below
        cdef size_t tips = self.splits.most_tips
        self.ancestry.load(net, self.splits.species_count)
        self.arena.reserve(&self.species_below, 3 * net.size * sizeof(uint64_t))
        self.arena.reserve(&self.ways, 2 * net.size * sizeof(Way))
        for rank in range(net.size):
            node = self.ancestry.order[rank]
            below = self.clades[node].species if node < self.splits.species_count else 0
            for side in range(2):
                edge = net.nodes[node].below[side]
                self.ways[2 * rank + side] = Way(NONE, 0)
                if edge != NONE:
                    place = 3 * self.ancestry.rank[edge >> 1] + 1 + (edge & 1)
                    self.ways[2 * rank + side] = Way(place, self.species_below[place])
                    below |= self.species_below[place]
            for place in range(3 * rank, 3 * rank + 3):
                self.species_below[place] = below
        for node in range(2, <int> tips + 1):
            self.merger[node] = self.tape.constant(1 / pairs(node))
        # The recursion is as deep as the network, so its data stay off the thread's small stack.
        # Along one path a node and its edges push at most 10 arrays and 5 groups, and a
        # coalescence one array.
        cdef size_t arrays = (10 * net.size + tips + 1) * (tips + 2) * sizeof(Group*)
        self.arena.reserve(&self.stack, arrays + 5 * net.size * sizeof(Group))
        self.known.clear()
        self.rows_used = 0
        return 0

    cdef int gene_tree(self, int clade) except -1 nogil:
        self.free = self.stack
        cdef Group group = new_group(self, 3 * self.ancestry.size - 2, self.clades[clade].tips)
        join(self, &group, clade)
        return above_root(self, &group)


cdef inline void* push(Histories self, size_t count, size_t size) noexcept nogil:
    """Room on the stack, until `free` is set back."""
    cdef char* room = self.free
    self.free += (count * size + 7) & ~7
    return room


cdef inline Groups new_groups(Histories self, int room) noexcept nogil:
    return Groups(<const Group**> push(self, room, sizeof(Group*)), 0)


cdef inline void enlist(Groups* groups, const Group* group, bint wanted) noexcept nogil:
    """Takes room for it in any case."""
    groups.each[groups.count] = group
    groups.count += wanted


cdef inline Group new_group(Histories self, int place, int room) noexcept nogil:
    return Group(Key(0, 0), 0, 0, 0, <int*> push(self, room, sizeof(int)), place)


cdef inline void join(Histories self, Group* group, int clade) noexcept nogil:
    group.key = plus(group.key, self.clades[clade].key)
    group.species |= self.clades[clade].species
    group.tips += self.clades[clade].tips
    group.clades[group.count] = clade
    group.count += 1


cdef inline Key placed(Key key, int place) noexcept nogil:
    """What a group adds to the key of a configuration."""
    cdef uint64_t word = mix(key.first + place)
    return Key(word, word * (key.second | 1))


cdef inline Key key_of(Groups groups) noexcept nogil:
    cdef Key key = Key(0, 0)
    cdef int index
    for index in range(groups.count):
        key = plus(key, placed(groups.each[index].key, groups.each[index].place))
    return key


cdef int probability(Histories self, Groups groups) except -1 nogil:
    """Groups that cannot have met the top one are a factor of their own. Reorders the groups."""
    if groups.count == 0:
        return ONE
    cdef const Group** each = groups.each
    cdef int index, top = 0, joined = 1, checked = 0
    for index in range(1, groups.count):
        top = index if each[index].place > each[top].place else top
    each[0], each[top] = each[top], each[0]
    while checked < joined < groups.count:
        for index in range(joined, groups.count):
            if can_have_met(self, each[checked], each[index]):
                each[joined], each[index] = each[index], each[joined]
                joined += 1
        checked += 1
    cdef Groups others = Groups(each + 1, joined - 1)
    if joined == 1 and is_certain(self, each[0]):
        return probability(self, Groups(each + 1, groups.count - 1))
    cdef Key key = key_of(others)
    expect(self.known, plus(key, placed(each[0].key, each[0].place)))
    cdef int first, second = ONE
    if joined < groups.count:
        second = probability(self, Groups(each + joined, groups.count - joined))
    if second == ZERO:
        return ZERO
    if each[0].place % 3:
        first = down_edge(self, each[0], others, key)
    else:
        first = down_node(self, each[0], others, key)
    if first == ONE or second == ONE:
        return second if first == ONE else first
    return self.tape.add_product(ZERO, first, second)


cdef inline bint can_have_met(Histories self, const Group* one, const Group* other) noexcept nogil:
    cdef uint64_t common = self.species_below[one.place] & self.species_below[other.place]
    return (common & one.species != 0) & (common & other.species != 0)


cdef inline bint is_certain(Histories self, const Group* group) noexcept nogil:
    """Whether this is a lone tip at a place that all its paths pass."""
    if group.tips > 1:
        return False
    cdef int rank = self.ancestry.rank[group.clades[0]], target = group.place // 3
    if group.place % 3 and self.ancestry.places[target].parent[1] != NONE:
        return False
    while rank < target:
        rank = self.ancestry.places[rank].dominator
    return rank == target


cdef inline int ways_down(Histories self, int clade, int rank) noexcept nogil:
    """A bit for each child of the node that can hold the clade. A leaf holds only its own tips."""
    cdef const Way* ways = self.ways + 2 * rank
    if ways[0].place == NONE:
        return clade == self.ancestry.order[rank]
    cdef uint64_t species = self.clades[clade].species
    return (not species & ~ways[0].species) | (not species & ~ways[1].species) << 1


cdef int down_node(Histories self, const Group* group, Groups others, Key key) except -1 nogil:
    """Only a configuration with a choice is remembered: the others are quicker to redo."""
    cdef char* free = self.free
    cdef int index, value, rank = group.place // 3
    cdef const Way* ways = self.ways + 2 * rank
    cdef Group* going = <Group*> push(self, 3, sizeof(Group))  # left, right, and either way
    for index in range(3):
        going[index] = new_group(self, ways[index & 1].place, group.tips)
    for index in range(group.count if ways[0].place != NONE else 0):
        join(self, &going[ways_down(self, group.clades[index], rank) - 1], group.clades[index])
    if going[2].count:
        value = with_choices(self, going, others, plus(key, placed(group.key, group.place)))
    else:
        value = probability_with(self, others, &going[0], &going[1])
    self.free = free
    return value


cdef int with_choices(Histories self, Group* going, Groups others, Key key) except -1 nogil:
    cdef Sum total = Sum(ZERO, False)
    cdef int value = recalled(self.known, key)
    if value != UNKNOWN:
        return value
    each_descent(self, going, others, &total)
    return self.known.remember(key, total.value)


cdef int each_descent(Histories self, Group* going, Groups others, Sum* total) except -1 nogil:
    """Adds every way for the lineages that could go either way to pick a child."""
    cdef Group before
    cdef int side
    if going[2].count == 0:
        return add(self, total, probability_with(self, others, &going[0], &going[1]))
    going[2].count -= 1
    for side in range(2):
        before = going[side]
        join(self, &going[side], going[2].clades[going[2].count])
        each_descent(self, going, others, total)
        going[side] = before
    going[2].count += 1
    return 0


cdef inline int probability_with(
    Histories self, Groups others, const Group* left, const Group* right
) except -1 nogil:
    cdef char* free = self.free
    cdef Groups groups = new_groups(self, others.count + 2)
    cdef int index
    for index in range(others.count):
        enlist(&groups, others.each[index], True)
    enlist(&groups, left, left.count > 0)
    enlist(&groups, right, right.count > 0)
    cdef int value = probability(self, groups)
    self.free = free
    return value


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


cdef int above_root(Histories self, const Group* group) except -1 nogil:
    """Above the root every coalescence happens sooner or later, so they need not be counted."""
    cdef Key key = placed(group.key, group.place)
    cdef int value = recalled(self.known, key)
    if value != UNKNOWN:
        return value
    cdef Sum deeper = Sum(ZERO, False)
    cdef Group earlier
    cdef int index, clade, split
    expect_undone(self, group, Key(0, 0))
    value = at_bottom(self, group, Groups(NULL, 0))
    for index in range(group.count):
        clade = group.clades[index]
        for split in range(self.clades[clade].first_split, self.clades[clade + 1].first_split):
            earlier = undo(self, group, index, clade, split)
            add(self, &deeper, above_root(self, &earlier))
        group.clades[index] = clade
    if deeper.value != ZERO:
        value = self.tape.add_product(
            self.tape.add_product(ZERO, value, ONE), self.merger[group.count + 1], deeper.value
        )
    return self.known.remember(key, value)


cdef int down_edge(Histories self, const Group* group, Groups others, Key key) except -1 nogil:
    cdef int row = undone(self, group, others, key)
    if self.rows[row - 1] != NONE:
        return self.rows[row - 1]
    cdef int index, histories, total = ZERO
    cdef int edge = 2 * self.ancestry.order[group.place // 3] + group.place % 3 - 1
    for index in range(group.tips - group.count + 1):
        histories = self.rows[row + index]
        if histories != ZERO:
            total = self.tape.add_product(
                total, self.tape.crossing(edge, group.count + index, group.count), histories
            )
    self.rows[row - 1] = total
    return total


cdef inline int undone(Histories self, const Group* group, Groups others, Key key) except -1 nogil:
    """A row whose j-th value sums, over the orders in which j coalescences on the edge can be
    undone, the probability of the lineages that then stand at the bottom of the edge."""
    cdef Key whole = plus(key, placed(group.key, group.place))
    cdef int row = recalled(self.known, whole)
    if row != UNKNOWN:
        return row
    expect_undone(self, group, key)
    cdef int value = at_bottom(self, group, others)
    return self.known.remember(whole, new_row(self, group, others, key, value))


cdef int new_row(
    Histories self, const Group* group, Groups others, Key key, int value
) except -1 nogil:
    cdef int index, clade, split, row, j, mergers = group.tips - group.count
    cdef Group earlier
    cdef char* free = self.free
    cdef Sum* sums = <Sum*> memset(push(self, mergers, sizeof(Sum)), 0, mergers * sizeof(Sum))
    for index in range(group.count if mergers else 0):
        clade = group.clades[index]
        for split in range(self.clades[clade].first_split, self.clades[clade + 1].first_split):
            earlier = undo(self, group, index, clade, split)
            row = undone(self, &earlier, others, key)
            for j in range(mergers):
                add(self, &sums[j], self.rows[row + j])
        group.clades[index] = clade
    self.free = free
    row = self.rows_used + 1
    self.rows_used += mergers + 2
    reserve_affordably(self.arena, &self.rows, self.rows_used * sizeof(int))
    self.rows[row - 1], self.rows[row] = NONE, value
    for j in range(mergers):
        self.rows[row + j + 1] = sums[j].value
    return row


cdef inline Key key_undone(Histories self, Key key, int clade, int split) noexcept nogil:
    cdef Key gone = self.clades[clade].key
    key = plus(key, self.clades[self.splits.splits[split, 0]].key)
    key = plus(key, self.clades[self.splits.splits[split, 1]].key)
    return Key(key.first - gone.first, key.second - gone.second)


cdef inline Group undo(
    Histories self, const Group* group, int index, int clade, int split
) noexcept nogil:
    """The group with two halves for the clade at `index`, which the caller must put back."""
    cdef Group earlier = group[0]
    earlier.key = key_undone(self, group.key, clade, split)
    earlier.clades[index] = self.splits.splits[split, 0]
    earlier.clades[earlier.count] = self.splits.splits[split, 1]
    earlier.count += 1
    return earlier


cdef inline void expect_undone(Histories self, const Group* group, Key key) noexcept nogil:
    cdef int index, clade
    cdef Key earlier
    for index in range(group.count if self.known.slots > CACHED_SLOTS else 0):
        clade = group.clades[index]
        if self.clades[clade].tips > 1:
            earlier = key_undone(self, group.key, clade, self.clades[clade].first_split)
            expect(self.known, plus(key, placed(earlier, group.place)))


cdef int at_bottom(Histories self, const Group* group, Groups others) except -1 nogil:
    """At a reticulation the group joins the one that has come down the other edge."""
    cdef int index, member, rank = group.place // 3
    for index in range(group.count):
        if not ways_down(self, group.clades[index], rank):
            return ZERO
    cdef char* free = self.free
    cdef Groups groups = new_groups(self, others.count + 1)
    cdef Group* lowered = <Group*> push(self, 1, sizeof(Group))
    cdef const Group* other
    lowered[0] = group[0]
    lowered.place = 3 * rank
    for index in range(others.count):
        other = others.each[index]
        enlist(&groups, other, other.place != lowered.place)
        if other.place == lowered.place:
            lowered.clades = <int*> push(self, group.tips + other.tips, sizeof(int))
            memcpy(lowered.clades, group.clades, group.count * sizeof(int))
            for member in range(other.count):
                join(self, lowered, other.clades[member])
    enlist(&groups, lowered, True)
    cdef int value = probability(self, groups)
    self.free = free
    return value
