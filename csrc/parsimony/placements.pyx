"""The cheapest placements of a gene tree's tips on a multi-labelled tree, clade by clade."""

cimport cython
from libc.limits cimport INT_MAX
from libc.string cimport memmove, memset

from phylonet_py._core.network.net cimport NONE
from phylonet_py._core.parsimony.budget cimport spend
from phylonet_py._core.support.arena cimport capacity_of
from phylonet_py._core.support.bits cimport bit_count, leading_zeros
from phylonet_py._core.support.dispatch cimport flattened

cdef enum:
    MOST_NODE_WORK = 2_000_000_000

cdef const char* EXCESS = (
    "The alleles of one gene tree have too many placements on the copies of their species"
)


@cython.final
cdef class Placer:
    def __cinit__(self, Unfolding tree not None, Control control not None):
        self.budget = Budget(MOST_NODE_WORK, EXCESS, 0, 0)
        self.arena, self.tree, self.control = Arena(), tree, control

    cdef int restart(self, Span* tips, int species_count) except -1 nogil:
        cdef int species, copy
        cdef Placement* tip
        self.stride, self.stored = 1 + 2 * self.tree.words, 0
        for species in range(species_count):
            tips[species] = Span(self.stored, 0)
            copy = self.tree.first_copy[species]
            while copy != NONE:
                tip = room_at(self, self.stored)
                memset(tip, 0, self.stride * sizeof(uint64_t))
                tip.top, copy = copy, self.tree.copies[copy].next
                self.stored += 1
                tips[species].count += 1
        return 0

    cdef int join(
        self, Span so_far, Span child, const uint64_t* shared, bint last, Span* joined
    ) except -1 nogil:
        self.budget.spent = 0
        joined[0] = Span(self.stored, join_all(self, so_far, child, shared, last))
        self.stored += joined.count
        return 0

    cdef int least_cost(self, Span span) noexcept nogil:
        cdef int index, least = INT_MAX
        for index in range(span.first, span.first + span.count):
            least = min(least, at(self.store, self.tree.words, index).cost)
        return least


cdef flattened join_all(
    Placer placer, Span so_far, Span child, const uint64_t* shared, bint last
) except -1 nogil:
    """Leaves the placements after those stored, and counts them."""
    if placer.tree.words == 1:  # the usual size gets its own compiled loops
        return join_sets(placer, 1, so_far, child, shared, last)
    return join_sets(placer, placer.tree.words, so_far, child, shared, last)


cdef inline int join_sets(
    Placer placer, int words, Span so_far, Span child, const uint64_t* shared, bint last
) except -1 nogil:
    cdef const uint64_t* above = placer.tree.above
    cdef int one, other, count = 0
    for one in range(so_far.first, so_far.first + so_far.count):
        room_at(placer, placer.stored + count + child.count)
        for other in range(child.first, child.first + child.count):
            combine(
                above, words, at(placer.store, words, one), at(placer.store, words, other), last,
                at(placer.store, words, placer.stored + count),
            )
            count = offer(above, words, at(placer.store, words, placer.stored), count, shared)
        spend(&placer.budget, <int64_t> child.count * count, placer.control)
    return count


cdef inline Placement* at(const void* first, int words, int index) noexcept nogil:
    return <Placement*> (<uint64_t*> first + <size_t> index * (1 + 2 * words))


cdef inline uint64_t* edges_of(const Placement* placement) noexcept nogil:
    """Word by word, the used edges and then the closed ones."""
    return <uint64_t*> placement + 1


cdef inline Placement* room_at(Placer placer, int index) except NULL nogil:
    cdef size_t size = (index + 1) * placer.stride * sizeof(uint64_t)
    if size > capacity_of(placer.store):
        placer.arena.reserve(&placer.store, size)
    return at(placer.store, placer.tree.words, index)


cdef inline void combine(
    const uint64_t* above, int words, const Placement* so_far, const Placement* child, bint last,
    Placement* both,
) noexcept nogil:
    cdef const uint64_t* above_one = above + so_far.top * words
    cdef const uint64_t* above_other = above + child.top * words
    cdef uint64_t used, closed, inner, path
    cdef int word, cost = so_far.cost + child.cost, top = 0
    for word in range(words):
        used, closed = edges_of(so_far)[2 * word], edges_of(so_far)[2 * word + 1]
        inner, path = edges_of(child)[2 * word], above_one[word] ^ above_other[word]
        closed |= inner & ~used
        cost += bit_count(used & inner) + bit_count(closed & path)
        used |= inner | path
        edges_of(both)[2 * word] = used
        edges_of(both)[2 * word + 1] = used if last else closed & ~path
        if above_one[word] & above_other[word]:
            top = 64 * word + highest_bit(above_one[word] & above_other[word])
    both.cost, both.top = cost, top


cdef inline int highest_bit(uint64_t word) noexcept nogil:
    return 63 - leading_zeros(word)


cdef inline bint beats(
    const uint64_t* above, int words, const Placement* cheap, const Placement* dear,
    const uint64_t* shared,
) noexcept nogil:
    """Whether `cheap` saves at least one lineage for each edge on which it alone could cost one.

    Its top must be the other's or lie below it; its lineage is then at worst carried up there.
    """
    cdef int word, lead = dear.cost - cheap.cost
    cdef uint64_t exposed, above_cheap, above_dear, astray = 0
    for word in range(words):
        above_cheap, above_dear = above[cheap.top * words + word], above[dear.top * words + word]
        astray |= above_dear & ~above_cheap
        exposed = (edges_of(cheap)[2 * word] | above_cheap ^ above_dear) & ~edges_of(dear)[2 * word]
        exposed |= edges_of(cheap)[2 * word + 1] & ~edges_of(dear)[2 * word + 1]
        lead -= bit_count(exposed & shared[word])
    return (lead >= 0) & (astray == 0)


cdef inline int offer(
    const uint64_t* above, int words, Placement* kept, int count, const uint64_t* shared
) noexcept nogil:
    """Keeps the placement that follows the `count` so far, unless one beats it. Gives the count."""
    cdef const Placement* new = at(kept, words, count)
    cdef int index, left = 0
    for index in range(count - 1, -1, -1):
        if beats(above, words, at(kept, words, index), new, shared):
            return count
    for index in range(count + 1):
        if index == count or not beats(above, words, new, at(kept, words, index), shared):
            memmove(at(kept, words, left), at(kept, words, index), 8 * (1 + 2 * words))
            left += 1
    return left
