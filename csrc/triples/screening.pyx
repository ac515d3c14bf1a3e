"""The worth of every possible new reticulation edge at once.

A new edge with a small gamma changes the triple (a, b, c), for a leaf a below its recipient, by
gamma times the difference between a lineage that starts at the donor and one at the recipient.
Regressing the residual counts on that difference estimates the gain. For one pair (b, c) the
probabilities change only along their ancestors, so each pair adds to just a few rows.
docs/search.md derives it.
"""

from libc.math cimport ceil, pow
from libc.string cimport memcpy, memset

from phylonet_py._core.network.ancestry cimport Place, reaches
from phylonet_py._core.support.bits cimport prefetch
from phylonet_py._core.support.dispatch cimport vectorised
from phylonet_py._core.support.lanes cimport LANES, Lanes
from phylonet_py._core.network.net cimport NONE, gamma_of, is_edge, tail_of
from phylonet_py._core.fitting.parameters cimport Variable, is_gamma
from phylonet_py._core.triples.triple_counts cimport pair_row

from phylonet_py.tuning import TUNING

cdef double SOFTENING = TUNING.softening
cdef double UNABSORBED = TUNING.unabsorbed
cdef double DENSE_GAP = TUNING.dense_gap
cdef double LEAST_DENSE_GAP = TUNING.least_dense_gap
cdef double DENSE_PAIRS = TUNING.dense_pairs
cdef double THINNING = TUNING.thinning

cdef enum:
    # The vectors. Chances sum to 1, so two of them, x and y, describe a lineage. A donor's slope is
    # linear in them and its curvature quadratic; these are the coefficients for each recipient.
    SLOPE_X
    SLOPE_Y
    SQUARE_X
    SQUARE_Y
    PRODUCT
    SUMMED  # those above are sums over the recipient's leaves
    LINEAR_X = SUMMED
    LINEAR_Y
    TOP_X   # the chances of a lineage at the recipient's top
    TOP_Y
    SEEN_X  # a leaf's counts with the pair
    SEEN_Y
    SEEN_REST
    VECTORS


cdef struct Pair:
    int first   # species
    int second
    int weight  # how many pairs it stands for; 0 after the last
    int gap     # in the order of `leaves`
    int place


cdef class Screen:
    def __cinit__(self, TripleTape tape not None):
        self.arena = Arena()
        self.tape = tape

    cdef int rank_edges(self, const Net* net, BlockSums counts, double* gain) except -1 nogil:
        prepare(self, net)
        cdef Pair pair, following = next_pair(self, net.leaves, Pair(0, 0, 1, 0, net.leaves))
        while following.weight:
            pair, following = following, next_pair(self, net.leaves, following)
            gather_counts(self, counts, &pair)
            resolve_from_donors(self, counts, &pair, &following)
            weigh_leaves(self, net.leaves, &pair)
            sum_over_leaves(self)
            add_pair(self)
        estimate_gains(self, net, gain)
        return 0


cdef inline double* vector(Screen screen, int which) noexcept nogil:
    return screen.vectors + which * screen.width


cdef inline double* slopes_of(Screen screen, Py_ssize_t rank) noexcept nogil:
    """Its curvatures follow."""
    return screen.table + 2 * rank * screen.width


cdef int prepare(Screen screen, const Net* net) except -1 nogil:
    cdef int rank, node, edge, side, below, leaves = 0, columns = net.size
    cdef Inflow* inflow
    screen.tape.restart()
    screen.arena.reserve(&screen.leaves, net.leaves * sizeof(int))
    screen.arena.reserve(&screen.column, 2 * net.size * sizeof(int))
    screen.arena.reserve(&screen.inflows, 2 * net.size * sizeof(Inflow))
    screen.arena.reserve(&screen.above, net.size * sizeof(bint))
    screen.arena.reserve(&screen.from_donor, net.size * sizeof(Chances))
    screen.arena.reserve(&screen.changes, net.size * sizeof(Change))
    for node in range(net.size):
        screen.column[2 * node], screen.column[2 * node + 1] = node, columns
        columns += is_edge(net, 2 * node + 1)
    screen.width, screen.inflow_count = (columns // LANES + 1) * LANES, 0
    for rank in range(net.size):
        node = screen.tape.ancestry.order[rank]
        if node < net.leaves:
            screen.leaves[leaves] = node
            leaves += 1
            continue
        for edge in range(2 * node, 2 * node + 1 + is_edge(net, 2 * node + 1)):
            inflow = &screen.inflows[screen.inflow_count]
            screen.inflow_count += 1
            inflow.rank, inflow.column = rank, screen.column[edge]
            inflow.gamma = gamma_of(net, edge)
            for side in range(2):
                below = net.nodes[node].below[side]
                inflow.below[side] = columns if below == NONE else screen.column[below]
    cdef size_t size = (VECTORS + 2 * <size_t> net.size) * screen.width * sizeof(double)
    screen.arena.reserve(&screen.vectors, size)
    memset(screen.vectors, 0, size)
    screen.table = vector(screen, VECTORS)
    return 0


cdef Pair next_pair(Screen screen, int leaves, Pair pair) noexcept nogil:
    """All near pairs of leaves, and ever fewer of the distant ones."""
    cdef double dense_gap = max(min(DENSE_PAIRS / leaves, DENSE_GAP), LEAST_DENSE_GAP)
    pair.place += pair.weight
    while pair.place + pair.gap >= leaves:
        pair.gap += 1
        if pair.gap == leaves:
            pair.weight = 0
            return pair
        pair.weight = <int> ceil(pow(pair.gap / dense_gap, THINNING))
        pair.place = (7 * pair.gap) % pair.weight
    pair.first, pair.second = screen.leaves[pair.place], screen.leaves[pair.place + pair.gap]
    return pair


cdef inline const double* count_at(BlockSums counts, int a, int b, int odd) noexcept nogil:
    return counts.counts + pair_row(a, b) * counts.species + odd


cdef void gather_counts(Screen screen, BlockSums counts, const Pair* pair) noexcept nogil:
    cdef double* first = vector(screen, SEEN_Y)
    cdef double* second = vector(screen, SEEN_REST)
    cdef int a, b = pair.first, c = pair.second
    memcpy(vector(screen, SEEN_X), count_at(counts, b, c, 0), counts.species * sizeof(double))
    for a in range(counts.species):
        if a != b and a != c:
            first[a], second[a] = count_at(counts, a, c, b)[0], count_at(counts, a, b, c)[0]
    first[b] = first[c] = second[b] = second[c] = 0


cdef int resolve_from_donors(
    Screen screen, BlockSums counts, const Pair* pair, const Pair* following
) except -1 nogil:
    """Meanwhile the counts of the following pair, which lie far apart, are fetched."""
    cdef double* top_x = vector(screen, TOP_X)
    cdef double* top_y = vector(screen, TOP_Y)
    cdef Chances* from_donor = screen.from_donor
    cdef Chances here, above = Chances(0, 0)
    cdef const Place* place
    cdef int[3] odd_one
    cdef int rank, column, species, size = screen.tape.ancestry.size
    cdef int b = screen.tape.ancestry.rank[pair.first], c = screen.tape.ancestry.rank[pair.second]
    screen.change_count = 0
    for rank in range(size - 1, -1, -1):
        species = min(rank >> 1, counts.species - 1)
        if rank & 1:
            prefetch(count_at(counts, species, following.first, following.second))
        else:
            prefetch(count_at(counts, species, following.second, following.first))
        place = &screen.tape.ancestry.places[rank]
        if place.parent[0] != NONE:
            above = from_donor[place.parent[0]]
        from_donor[rank], top_x[place.node], top_y[place.node] = above, above.third, above.first
        screen.above[rank] = reaches(screen.tape.ancestry, rank, b) | reaches(
            screen.tape.ancestry, rank, c
        )
        if not (screen.above[rank] | (place.parent[1] != NONE)):
            continue
        if place.parent[1] != NONE:
            column, here = screen.column[2 * place.node + 1], from_donor[place.parent[1]]
            top_x[column], top_y[column] = here.third, here.first
        screen.tape.resolve(rank, b, c, odd_one)
        here = Chances(screen.tape.values[odd_one[0]], screen.tape.values[odd_one[1]])
        from_donor[rank] = here
        screen.changes[screen.change_count] = Change(rank, here, above)
        screen.change_count += (here.third != above.third) | (here.first != above.first)
    return 0


cdef vectorised weigh_leaves(Screen screen, int leaves, const Pair* pair) noexcept nogil:
    cdef double[SUMMED][LANES] made
    cdef double x, y, rest, seen_x, seen_y, seen_rest, total, major, between, against, of_major
    cdef double to_x, to_y, to_rest, off_x, off_y, off_rest, weight = pair.weight
    cdef bint is_x, is_y
    cdef Py_ssize_t block, lane, at, which, width = screen.width
    cdef double* vectors = screen.vectors
    for block in range((leaves + LANES - 1) // LANES):
        for lane in range(LANES):
            at = block * LANES + lane
            x, y = vectors[TOP_X * width + at], vectors[TOP_Y * width + at]
            seen_x, seen_y = vectors[SEEN_X * width + at], vectors[SEEN_Y * width + at]
            rest, seen_rest = 1 - x - y, vectors[SEEN_REST * width + at]
            total, major = seen_x + seen_y + seen_rest, max(x, y, rest)
            off_x, off_y = seen_x - total * x, seen_y - total * y
            off_rest = seen_rest - total * rest
            # Two contrasts: the major triple against the minor ones, and those against each other.
            # As the changes sum to 0, the square of the second is 2 one^2 + 2 other^2 - major^2.
            between = weight / (1 - major + SOFTENING)
            against = between / (major + SOFTENING)
            of_major = UNABSORBED * against - between
            is_x = x == major
            is_y = (y == major) & (x != major)
            to_x = against * off_x if is_x else between * (off_x - (off_rest if is_y else off_y))
            to_y = against * off_y if is_y else between * (off_y - (off_rest if is_x else off_x))
            to_rest = between * (off_rest - (off_y if is_x else off_x))
            to_rest = to_rest if is_x | is_y else against * off_rest
            made[<int> SLOPE_X][lane], made[<int> SLOPE_Y][lane] = to_x - to_rest, to_y - to_rest
            to_rest = total * (2 * between if is_x | is_y else of_major)
            made[<int> SQUARE_X][lane] = total * (of_major if is_x else 2 * between) + to_rest
            made[<int> SQUARE_Y][lane] = total * (of_major if is_y else 2 * between) + to_rest
            made[<int> PRODUCT][lane] = 2 * to_rest
        for which in range(SUMMED):
            memcpy(vectors + which * width + block * LANES, made[which], sizeof(made[0]))
    return 0


cdef void sum_over_leaves(Screen screen) noexcept nogil:
    """Edges above either leaf of the pair get zeros."""
    cdef Inflow inflow
    cdef double share
    cdef double* sums
    cdef int index, which
    for index in range(screen.inflow_count):
        inflow = screen.inflows[index]
        share = inflow.gamma * (not screen.above[inflow.rank])
        for which in range(SUMMED):
            sums = vector(screen, which)
            sums[inflow.column] = (sums[inflow.below[0]] + sums[inflow.below[1]]) * (
                share if which < SQUARE_X else share * share
            )


cdef vectorised add_pair(Screen screen) noexcept nogil:
    cdef Py_ssize_t index, block, blocks = screen.width // LANES
    cdef Lanes* row = <Lanes*> slopes_of(screen, screen.tape.ancestry.size - 1)
    cdef Lanes* of[<int> SEEN_X]
    cdef Lanes top_x, top_y
    cdef double x, y, square_x, square_y, product
    cdef Chances here, above
    for index in range(SEEN_X):
        of[index] = <Lanes*> vector(screen, index)
    # What is the same for every donor goes to the root's row, which all inherit.
    for block in range(blocks):
        top_x, top_y = of[TOP_X][block], of[TOP_Y][block]
        of[LINEAR_X][block] = -2 * top_x * of[SQUARE_X][block] - top_y * of[PRODUCT][block]
        of[LINEAR_Y][block] = -2 * top_y * of[SQUARE_Y][block] - top_x * of[PRODUCT][block]
        row[block] -= top_x * of[SLOPE_X][block] + top_y * of[SLOPE_Y][block]
        row[blocks + block] -= 0.5 * (top_x * of[LINEAR_X][block] + top_y * of[LINEAR_Y][block])
    for index in range(screen.change_count):
        here, above = screen.changes[index].here, screen.changes[index].above
        x, y = here.third - above.third, here.first - above.first
        square_x, square_y = x * (here.third + above.third), y * (here.first + above.first)
        product = here.third * here.first - above.third * above.first
        row = <Lanes*> slopes_of(screen, screen.changes[index].rank)
        for block in range(blocks):
            row[block] += x * of[SLOPE_X][block] + y * of[SLOPE_Y][block]
            row[blocks + block] += (
                x * of[LINEAR_X][block]
                + y * of[LINEAR_Y][block]
                + square_x * of[SQUARE_X][block]
                + square_y * of[SQUARE_Y][block]
                + product * of[PRODUCT][block]
            )
    return 0


cdef vectorised estimate_gains(Screen screen, const Net* net, double* gain) noexcept nogil:
    cdef Py_ssize_t rank, at, donor, recipient, start, width = screen.width
    cdef double* by_column = screen.vectors
    cdef const double* above
    cdef double* row
    cdef double curvature, gamma
    for rank in range(net.size - 2, -1, -1):
        row = slopes_of(screen, rank)
        above = slopes_of(screen, screen.tape.ancestry.places[rank].parent[0])
        for at in range(2 * width):
            row[at] += above[at]
    for donor in range(2 * net.size):
        if not is_edge(net, donor):
            continue
        # A lineage at a reticulation has yet to choose its edge, so those edges use their tops.
        start = tail_of(net, donor) if is_edge(net, donor | 1) else donor >> 1
        row = slopes_of(screen, screen.tape.ancestry.rank[start])
        for at in range(width):
            curvature = max(row[width + at], 1e-200)
            gamma = min(abs(row[at]) / curvature, 1.0)
            by_column[at] = gamma * (row[at] - 0.5 * gamma * curvature)
        for recipient in range(2 * net.size):
            gain[donor * 2 * net.size + recipient] = by_column[screen.column[recipient]]
    return 0


cdef void credit_stretching(Parameters parameters, double* gain, size_t edges) noexcept nogil:
    cdef const Variable* item
    cdef size_t edge, other, side, pair
    cdef int index
    for index in range(parameters.count):
        item = &parameters.items[index]
        if not is_gamma(item.key) and item.value <= item.least and item.slope < 0:
            edge = item.key >> 1
            for other in range(edges):
                for side in range(2 if is_edge(parameters.net, other) else 0):
                    pair = edge * edges + other if side else other * edges + edge
                    if gain[pair] > 0:
                        gain[pair] -= item.slope * item.value
