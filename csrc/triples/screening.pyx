"""The worth of every possible new reticulation edge at once.

A new edge with a small gamma changes the triple (a, b, c), for a leaf a below its recipient, by
gamma times the difference between a lineage that starts at the donor and one at the recipient.
Regressing the residual counts on that difference estimates the gain. For one pair (b, c) the
probabilities change only along their ancestors, so each pair adds to just a few rows.
docs/search.md derives it.
"""

from libc.math cimport ceil, pow
from libc.string cimport memset

from phylonet_py._core.network.ancestry cimport Ancestry, Place, reaches
from phylonet_py._core.support.dispatch cimport vectorised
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


cdef class Screen:
    def __cinit__(self):
        self.arena = Arena()

    cdef int rank_edges(
        self, const Net* net, TripleTape tape, BlockSums counts, double* gain
    ) except -1 nogil:
        cdef int first, gap, stride
        prepare(self, net, tape.ancestry)
        cdef double dense_gap = max(min(DENSE_PAIRS / net.leaves, DENSE_GAP), LEAST_DENSE_GAP)
        for gap in range(1, net.leaves):
            stride = <int> ceil(pow(gap / dense_gap, THINNING))
            first = (7 * gap) % stride
            while first + gap < net.leaves:
                resolve_from_donors(&self.sums, tape, self.leaves[first], self.leaves[first + gap])
                weigh_recipients(
                    self, net, tape.ancestry, counts,
                    self.leaves[first], self.leaves[first + gap], stride,
                )
                add_pair(&self.sums, tape.ancestry)
                first += stride
        estimate_gains(self, net, tape.ancestry, gain)
        return 0


cdef int prepare(Screen screen, const Net* net, Ancestry ancestry) except -1 nogil:
    cdef Sums* sums = &screen.sums
    cdef int rank, edge, leaves = 0
    screen.arena.reserve(&screen.leaves, net.leaves * sizeof(int))
    screen.arena.reserve(&screen.column, 2 * net.size * sizeof(int))
    screen.arena.reserve(&sums.above, net.size * sizeof(bint))
    sums.width = 0
    for rank in range(net.size):
        if ancestry.order[rank] < net.leaves:
            screen.leaves[leaves] = rank
            leaves += 1
        for edge in range(2 * ancestry.order[rank], 2 * ancestry.order[rank] + 2):
            screen.column[edge] = sums.width
            sums.width += is_edge(net, edge)
    sums.width = (sums.width + 7) & ~7
    cdef size_t table = <size_t> net.size * sums.width
    cdef size_t size = (2 * table + 9 * sums.width + 6 * net.size) * sizeof(double)
    screen.arena.reserve(&screen.memory, size)
    sums.slope = <double*> memset(screen.memory, 0, size)
    sums.curvature = sums.slope + table
    sums.residual = sums.curvature + table
    sums.precision = sums.residual + 3 * sums.width
    sums.at_recipient = sums.precision + 3 * sums.width
    sums.from_donor = sums.at_recipient + 3 * sums.width
    sums.seen = sums.from_donor + 3 * net.size
    return 0


cdef int resolve_from_donors(Sums* sums, TripleTape tape, int b, int c) except -1 nogil:
    cdef const Place* place
    cdef int[3] odd_one
    cdef int rank, triple, known
    for rank in range(tape.ancestry.size - 1, -1, -1):
        place = &tape.ancestry.places[rank]
        sums.above[rank] = reaches(tape.ancestry, rank, b) | reaches(tape.ancestry, rank, c)
        if place.parent[1] != NONE or sums.above[rank]:
            known = tape.count
            tape.resolve(rank, b, c, odd_one)
            tape.forward(known)
            for triple in range(3):
                sums.from_donor[3 * rank + triple] = tape.values[odd_one[triple]]
        else:
            for triple in range(3):
                sums.from_donor[3 * rank + triple] = sums.from_donor[3 * place.parent[0] + triple]
    return 0


cdef void gather_counts(Sums* sums, BlockSums counts, int b, int c) noexcept nogil:
    """In a loop of its own, the reads from a large table overlap."""
    cdef Py_ssize_t a, species = counts.species
    for a in range(species):
        if a != b and a != c:
            sums.seen[3 * a] = counts.counts[pair_row(b, c) * species + a]
            sums.seen[3 * a + 1] = counts.counts[pair_row(a, c) * species + b]
            sums.seen[3 * a + 2] = counts.counts[pair_row(a, b) * species + c]


cdef void weigh_recipients(
    Screen screen, const Net* net, Ancestry ancestry, BlockSums counts, int b, int c, double weight
) noexcept nogil:
    """Fills the vectors for the pair of leaves at ranks b and c. Edges above either get zeros."""
    cdef Sums* sums = &screen.sums
    cdef double* root_slope = sums.slope + (ancestry.size - 1) * sums.width
    cdef double* root_curvature = sums.curvature + (ancestry.size - 1) * sums.width
    cdef const Place* place
    cdef double[3] residual, precision
    cdef double gamma, there
    cdef int rank, side, triple, at, edge, column
    gather_counts(sums, counts, ancestry.order[b], ancestry.order[c])
    memset(sums.residual, 0, 9 * sums.width * sizeof(double))
    for rank in range(ancestry.size - 1):
        if sums.above[rank]:
            continue
        place = &ancestry.places[rank]
        if place.node < net.leaves:
            weigh_leaf(
                sums.seen + 3 * place.node, sums.from_donor + 3 * rank, weight, residual, precision
            )
        else:
            for triple in range(3):
                residual[triple] = precision[triple] = 0
                for side in range(2):
                    edge = net.nodes[place.node].below[side]
                    if edge != NONE:
                        at = triple * sums.width + screen.column[edge]
                        residual[triple] += sums.residual[at]
                        precision[triple] += sums.precision[at]
        for side in range(1 + (place.parent[1] != NONE)):
            gamma = gamma_of(net, 2 * place.node + side)
            column = screen.column[2 * place.node + side]
            for triple in range(3):
                at = triple * sums.width + column
                there = sums.from_donor[3 * place.parent[side] + triple]
                sums.residual[at] = gamma * residual[triple]
                sums.precision[at] = gamma * gamma * precision[triple]
                sums.at_recipient[at] = sums.precision[at] * there
                # These terms are the same for every donor, and all inherit the root's row.
                root_slope[column] -= sums.residual[at] * there
                root_curvature[column] += sums.at_recipient[at] * there


cdef inline void weigh_leaf(
    const double* seen, const double* expected, double weight, double* residual, double* precision
) noexcept nogil:
    cdef double total = seen[0] + seen[1] + seen[2]
    cdef int major = expected[1] > expected[0]
    major = 2 if expected[2] > expected[major] else major
    cdef int one = (major + 1) % 3, other = (major + 2) % 3
    # Two contrasts: the major triple against the minor ones, and those against each other. As the
    # three changes sum to 0, the square of the second is 2 one^2 + 2 other^2 - major^2.
    cdef double between = weight / (expected[one] + expected[other] + SOFTENING)
    cdef double against = between / (expected[major] + SOFTENING)
    residual[major] = against * (seen[major] - total * expected[major])
    residual[one] = between * (seen[one] - seen[other] - total * (expected[one] - expected[other]))
    residual[other] = -residual[one]
    precision[major] = total * (UNABSORBED * against - between)
    precision[one] = precision[other] = 2 * total * between


cdef vectorised add_pair(Sums* sums, Ancestry ancestry) noexcept nogil:
    cdef Py_ssize_t width = sums.width
    cdef const double* residual = sums.residual
    cdef const double* precision = sums.precision
    cdef const double* at_recipient = sums.at_recipient
    cdef double[3] step, square_step
    cdef double here, above
    cdef double* row
    cdef Py_ssize_t rank, parent, triple, at
    for rank in range(ancestry.size):
        parent = ancestry.places[rank].parent[0]
        for triple in range(3):
            here = sums.from_donor[3 * rank + triple]
            above = 0.0 if parent == NONE else sums.from_donor[3 * parent + triple]
            step[triple] = here - above
            square_step[triple] = here * here - above * above
        if step[0] == 0 and step[1] == 0:
            continue
        row = sums.slope + rank * width
        for at in range(width):
            row[at] += step[0] * residual[at] + step[1] * residual[width + at] + (
                step[2] * residual[2 * width + at]
            )
        row = sums.curvature + rank * width
        for triple in range(3):
            for at in range(triple * width, (triple + 1) * width):
                row[at - triple * width] += (
                    square_step[triple] * precision[at] - 2 * step[triple] * at_recipient[at]
                )
    return 0


cdef void estimate_gains(
    Screen screen, const Net* net, Ancestry ancestry, double* gain
) noexcept nogil:
    cdef Sums* sums = &screen.sums
    cdef Py_ssize_t rank, parent, at, donor, recipient, start
    cdef double slope, curvature, gamma
    for rank in range(net.size - 2, -1, -1):
        parent = ancestry.places[rank].parent[0]
        for at in range(sums.width):
            sums.slope[rank * sums.width + at] += sums.slope[parent * sums.width + at]
            sums.curvature[rank * sums.width + at] += sums.curvature[parent * sums.width + at]
    for donor in range(2 * net.size):
        if not is_edge(net, donor):
            continue
        # A lineage at a reticulation has yet to choose its edge, so those edges use their tops.
        start = tail_of(net, donor) if is_edge(net, donor | 1) else donor >> 1
        for recipient in range(2 * net.size):
            if is_edge(net, recipient):
                at = ancestry.rank[start] * sums.width + screen.column[recipient]
                slope, curvature = sums.slope[at], max(sums.curvature[at], 1e-200)
                gamma = min(abs(slope) / curvature, 1.0)
                gain[donor * 2 * net.size + recipient] = gamma * (slope - 0.5 * gamma * curvature)


cdef void credit_stretching(Parameters parameters, double* gain, size_t edges) noexcept nogil:
    cdef const Variable* item
    cdef size_t edge, other, side, pair
    cdef int index
    for index in range(parameters.count):
        item = &parameters.items[index]
        if not is_gamma(item.key) and item.value <= item.least and item.slope < 0:
            edge = item.key >> 1
            for other in range(edges):
                for side in range(2):
                    pair = edge * edges + other if side else other * edges + edge
                    if gain[pair] > 0:
                        gain[pair] -= item.slope * item.value
